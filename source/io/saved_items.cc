#include "saved_items.h"

#include <fmt/format.h>

#include <climits>

#include "../base/exchange.h"
#include "saved_nodes.h"

namespace sumac::detail {
namespace {

template <class Number>
const char* kind_of(const FieldContent<Number>& /*content*/) {
  return "vector";
}
template <class Number>
const char* kind_of(const Binding<PointData<Number>>& /*content*/) {
  return "point data";
}
const char* kind_of(const SolverContent& /*content*/) { return "solver state"; }
const char* kind_of(const NumberContent& /*content*/) { return "number"; }
const char* kind_of(const Binding<std::vector<double>>& /*content*/) { return "numbers"; }
const char* kind_of(const Binding<std::string>& /*content*/) { return "text"; }

/// Converts between a vector's precision and the file's, which is double.
template <class To, class From>
std::vector<To> converted(std::vector<From> numbers) {
  if constexpr (std::is_same_v<To, From>)
    return numbers;
  else
    return {numbers.begin(), numbers.end()};
}

/// The reference coordinates of the quadrature points, as [point][dimension of the cell or face].
template <class Number>
std::vector<double> reference_points(const Domain<Number>& domain) {
  std::vector<double> coordinates;
  for (const Point<3>& point : domain.rule.in_dimension(domain.entity_dim()).points)
    coordinates.insert(coordinates.end(), point.entries, point.entries + domain.entity_dim());
  return coordinates;
}

/// Collective. Each of our faces as the global number of its cell, and its number in that cell. An
/// interior face takes its inner cell, which is the same on any number of ranks.
template <class Number>
std::vector<std::uint64_t> numbered_faces(const Domain<Number>& domain) {
  const MeshArrays& mesh = *domain.space->mesh;
  const std::uint64_t first_cell = sum_of_lower_ranks(domain.communicator(), mesh.n_cells);
  std::vector<std::pair<LocalIndex, int>> faces;
  faces.reserve(domain.face_positions.size());
  for (std::size_t i = 0; i < domain.face_positions.size(); ++i)
    faces.emplace_back(domain.side(i).cell, domain.side(i).face);
  std::sort(faces.begin(), faces.end());
  std::vector<std::uint64_t> numbers;
  for (const auto& [cell, face] : faces)
    numbers.insert(numbers.end(), {first_cell + cell, std::uint64_t(face)});
  return numbers;
}

template <class Number>
std::string place_of(const Domain<Number>& domain) {
  if (domain.kind == EntityKind::cell) return "cells";
  return domain.kind == EntityKind::boundary_face ? "boundary faces" : "interior faces";
}

template <class Number>
RowShape shape_of_row(const PointData<Number>& data) {
  return {std::size_t(data.domain().n_points()), std::size_t(data.n_entries())};
}

class ItemWriter {
 public:
  ItemWriter(Hdf5Writer& file, const std::string& name)
      : file_(file), name_(name), path_("/items/" + name) {}

  void write(const CheckpointContent& content) {
    file_.add_group(path_);
    std::visit(
        [&](const auto& alternative) {
          file_.set_text(path_, "kind", kind_of(alternative));
          write_content(alternative);
        },
        content);
  }

 private:
  template <class Number>
  void write_content(const FieldContent<Number>& field) {
    write_vector(path_, *field.space, *field.vector.source);
  }

  template <class Number>
  void write_content(const Binding<PointData<Number>>& bound) {
    const PointData<Number>& data = *bound.source;
    const Domain<Number>& domain = data.domain();
    file_.set_text(path_, "on", place_of(domain));
    file_.set_integer(path_, "entries", data.n_entries());
    file_.add_rows_of_root(path_ + "/points", reference_points(domain),
                           {std::size_t(domain.entity_dim())});
    if (domain.kind != EntityKind::cell)
      file_.add_rows(path_ + "/faces", numbered_faces(domain), {2});
    std::vector<double> values;
    mpi::fail_together(file_.communicator(),
                       [&] { values = converted<double>(data.copy_to_host()); });
    file_.add_rows(path_ + "/values", values, shape_of_row(data));
  }

  void write_content(const SolverContent& solver) {
    const SolverState state = solver.save();
    file_.set_text(path_, "solver", state.kind);
    file_.add_group(path_ + "/numbers");
    for (const auto& [name, value] : state.numbers)
      file_.set_number(path_ + "/numbers", name, value);
    file_.add_group(path_ + "/vectors");
    for (const auto& [name, vector] : state.vectors) {
      file_.add_group(path_ + "/vectors/" + name);
      write_vector(path_ + "/vectors/" + name, *solver.space, vector);
    }
  }

  void write_content(const NumberContent& number) {
    const long double exact = from_root(file_.communicator(), number.get());
    const auto value = static_cast<double>(exact);
    if (value != exact && !std::isnan(value))
      throw UsageError(fmt::format(
          "The checkpoint item \"{}\" has more digits than a double holds. Save it as text.",
          name_));
    file_.set_number(path_, "value", value);
  }

  void write_content(const Binding<std::vector<double>>& numbers) {
    file_.add_rows_of_root(path_ + "/values", *numbers.source);
  }

  void write_content(const Binding<std::string>& text) {
    file_.add_rows_of_root(path_ + "/bytes",
                           std::vector<std::uint8_t>(text.source->begin(), text.source->end()));
  }

  template <class Number>
  void write_vector(const std::string& group, const SpaceArrays& space, const Vector<Number>& u) {
    u.require_layout(*space.index_map, fmt::format("The checkpoint item \"{}\"", name_).c_str());
    std::vector<double> copy;
    const double* owned = nullptr;
    if constexpr (!on_gpu && std::is_same_v<Number, double>) {
      owned = u.view().data();
    } else {
      mpi::fail_together(file_.communicator(), [&] { copy = converted<double>(u.copy_to_host()); });
      owned = copy.data();
    }
    write_fields(file_, group, space, owned);
  }

  Hdf5Writer& file_;
  const std::string& name_;
  std::string path_;
};

class ItemReader {
 public:
  ItemReader(const Hdf5Reader& file, const std::string& name)
      : file_(file), name_(name), path_("/items/" + name) {}

  void read(const CheckpointContent& content) const {
    const std::string kind = file_.text(path_, "kind");
    std::visit(
        [&](const auto& alternative) {
          if (kind != kind_of(alternative))
            refuse(fmt::format("was saved as {}, and not as {}", kind, kind_of(alternative)));
          read_content(alternative);
        },
        content);
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    file_.refuse(fmt::format("\"{}\" {}.", name_, reason));
  }

  void require_variable(bool is_variable) const {
    if (!is_variable)
      throw UsageError(fmt::format(
          "The checkpoint item \"{}\" is a constant or a temporary. Load it into a variable.",
          name_));
  }

  template <class Number>
  void read_content(const FieldContent<Number>& field) const {
    require_variable(field.vector.target != nullptr);
    read_vector(path_, *field.space, *field.vector.target);
  }

  template <class Number>
  void read_content(const Binding<PointData<Number>>& bound) const {
    // A copy of a PointData shares its numbers, so a constant one can be filled too.
    PointData<Number> data = *bound.source;
    const Domain<Number>& domain = data.domain();
    if (const std::string place = file_.text(path_, "on"); place != place_of(domain))
      refuse(fmt::format("lies on {}, and this PointData on {}", place, place_of(domain)));
    if (const int n = file_.integer(path_, "entries", 1, INT_MAX); n != data.n_entries())
      refuse(fmt::format("has {} entries, and this PointData {}", n, data.n_entries()));
    require_same_points(domain);
    const bool is_on_cells = domain.kind == EntityKind::cell;
    if (!is_on_cells) require_same_faces(numbered_faces(domain));
    const std::size_t n_rows =
        is_on_cells ? domain.space->mesh->n_cells : domain.face_positions.size();
    data.copy_from_host(
        converted<Number>(file_.rows<double>(path_ + "/values", n_rows, shape_of_row(data))));
  }

  template <class Number>
  void require_same_points(const Domain<Number>& domain) const {
    const std::size_t dim = domain.entity_dim();
    const std::vector<double> saved = read_for_all<double>("/points", {dim});
    const std::vector<double> given = reference_points(domain);
    const auto is_close = [](double a, double b) { return std::abs(a - b) < 1e-12; };
    if (!std::equal(saved.begin(), saved.end(), given.begin(), given.end(), is_close))
      refuse(
          fmt::format("is from another element, with another quadrature. It has {} points on "
                      "each of its {}, and this PointData {}",
                      saved.size() / dim, place_of(domain), given.size() / dim));
  }

  void require_same_faces(const std::vector<std::uint64_t>& faces) const {
    MPI_Comm comm = file_.communicator();
    const std::string dataset = path_ + "/faces";
    const std::size_t n_faces = mpi::sum(comm, static_cast<GlobalIndex>(faces.size() / 2));
    if (file_.count_rows<std::uint64_t>(dataset, {2}) != n_faces ||
        mpi::max(comm, file_.rows<std::uint64_t>(dataset, faces.size() / 2, {2}) != faces) > 0)
      refuse(
          "lies on other faces than this PointData. Take the Boundary of the same groups, or the "
          "InteriorFaces of the same mesh");
  }

  void read_content(const SolverContent& solver) const {
    SolverState state;
    state.kind = file_.text(path_, "solver");
    for (const std::string& name : file_.attributes(path_ + "/numbers"))
      state.numbers[name] = file_.number(path_ + "/numbers", name);
    for (const std::string& name : file_.members(path_ + "/vectors"))
      read_vector(path_ + "/vectors/" + name, *solver.space,
                  state.vectors[name] = Vector<double>(solver.space->index_map));
    try {
      solver.restore(std::move(state));
    } catch (const InputError& error) {
      file_.refuse(fmt::format("\"{}\": {}", name_, error.what()));
    }
  }

  void read_content(const NumberContent& number) const {
    require_variable(number.set != nullptr);
    if (const double value = file_.number(path_, "value"); !number.set(value))
      refuse(fmt::format("is {}, which does not fit its variable. Load it into a double", value));
  }

  void read_content(const Binding<std::vector<double>>& numbers) const {
    require_variable(numbers.target != nullptr);
    *numbers.target = read_for_all<double>("/values");
  }

  void read_content(const Binding<std::string>& text) const {
    require_variable(text.target != nullptr);
    const auto bytes = read_for_all<std::uint8_t>("/bytes");
    text.target->assign(bytes.begin(), bytes.end());
  }

  template <class T>
  std::vector<T> read_for_all(const char* dataset, const RowShape& row = {}) const {
    std::vector<T> entries = file_.rows_on_root<T>(path_ + dataset, row);
    broadcast(file_.communicator(), entries);
    return entries;
  }

  template <class Number>
  void read_vector(const std::string& group, const SpaceArrays& space, Vector<Number>& u) const {
    u.require_layout(*space.index_map, fmt::format("The checkpoint item \"{}\"", name_).c_str());
    if constexpr (!on_gpu && std::is_same_v<Number, double>) {
      read_fields(file_, group, name_, space, u.view().data());
    } else {
      std::vector<double> owned(u.view().size());
      read_fields(file_, group, name_, space, owned.data());
      u.copy_from_host(converted<Number>(std::move(owned)));
    }
  }

  const Hdf5Reader& file_;
  const std::string& name_;
  std::string path_;
};

}  // namespace

void write_item(Hdf5Writer& file, const CheckpointItem& item) {
  ItemWriter(file, item.name()).write(item.content());
}

void read_item(const Hdf5Reader& file, const CheckpointItem& item) {
  ItemReader(file, item.name()).read(item.content());
}

}  // namespace sumac::detail
