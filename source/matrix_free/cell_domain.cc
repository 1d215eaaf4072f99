#include <fmt/format.h>

#include <deque>

#include "cell_batches.h"
#include "cold_lines.h"
#include "dof_map.h"
#include "living_domains.h"
#include "simplex_table.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// Fills a domain whose space, rule and options are set. It takes each part from a living domain on
/// the same mesh, if that has just what it would compute.
template <class Number>
class CellDomainBuilder {
  using Other = std::conditional_t<std::is_same_v<Number, double>, float, double>;

 public:
  explicit CellDomainBuilder(Domain<Number>& domain)
      : domain_(domain),
        same_precision_(LivingDomains<Number>::on(*domain.space->mesh)),
        other_precision_(LivingDomains<Other>::on(*domain.space->mesh)),
        geometry_(*domain.space->mesh),
        dof_maps_(with_constraints()) {}

  void build() {
    domain_.order = find_own_order();
    if (!domain_.order) domain_.order = make_order(*domain_.space, {this});
    fill_colors();
  }

  /// Builds the domains of all fields of `space`, in one order of the cells.
  static void build_together(const SpaceArrays& space,
                             const std::vector<std::shared_ptr<Domain<Number>>>& fields) {
    std::deque<CellDomainBuilder> builders;
    std::vector<CellDomainBuilder*> all;
    all.reserve(fields.size());
    for (const auto& field : fields) all.push_back(&builders.emplace_back(*field));
    const auto order = all[0]->make_order(space, all);
    for (CellDomainBuilder* builder : all) {
      builder->domain_.order = order;
      if (builder != all[0])
        builder->same_precision_.insert(builder->same_precision_.begin(), fields[0]);
      builder->fill_colors();
    }
  }

 private:
  /// The first of `domains` for which `is_wanted`, or null.
  template <class T, class Predicate>
  static const Domain<T>* find(const std::vector<DomainPointer<T>>& domains,
                               const Predicate& is_wanted) {
    for (const auto& domain : domains)
      if (is_wanted(*domain)) return domain.get();
    return nullptr;
  }

  /// The order of a domain in either precision for which `is_wanted`, or null.
  template <class Predicate>
  std::shared_ptr<const CellOrder> find_order(const Predicate& is_wanted) const {
    if (const auto* found = find(same_precision_, is_wanted)) return found->order;
    if (const auto* found = find(other_precision_, is_wanted)) return found->order;
    return nullptr;
  }

  /// A domain with the same space, and its cells in the same order.
  template <class T>
  const Domain<T>* find_same_dofs(const std::vector<DomainPointer<T>>& domains) const {
    return find(domains, [&](const auto& d) {
      return d.space == domain_.space && d.order == domain_.order;
    });
  }

  const Domain<Number>& with_constraints() {
    const LogEvent event("constraints set-up");
    const auto* same =
        find(same_precision_, [&](const auto& d) { return d.space == domain_.space; });
    domain_.constraints = same ? same->constraints
                               : std::make_shared<const DeviceConstraints<Number>>(*domain_.space);
    return domain_;
  }

  void fill_colors() {
    domain_.simplex_table = make_simplex_table(domain_);
    set_batches();
    set_dof_maps();
    set_hints();
  }

  std::shared_ptr<const std::vector<CellClass>> classes() {
    const bool classifies = domain_.options.classify_cells;
    if (const auto order =
            find_order([&](const auto& d) { return d.options.classify_cells == classifies; }))
      return order->classes;
    return std::make_shared<const std::vector<CellClass>>(
        classifies ? geometry_.classify()
                   : std::vector<CellClass>(domain_.space->mesh->n_cells, CellClass::curved));
  }

  /// The order that an earlier domain has made for this space alone, or null.
  std::shared_ptr<const CellOrder> find_own_order() const {
    const MatrixFreeOptions& options = domain_.options;
    const Concurrency concurrency = concurrency_for<Number>(options);
    return find_order([&](const auto& d) {
      const bool has_same_width = on_gpu || std::is_same_v<decltype(d), const Domain<Number>&>;
      return d.space == domain_.space && !d.is_field &&
             (has_same_width || !concurrency.needs_coloring()) &&
             d.options.use_coloring == options.use_coloring &&
             d.options.classify_cells == options.classify_cells &&
             d.options.overlap_communication == options.overlap_communication;
    });
  }

  /// An order for `space`, which has a builder for each field.
  std::shared_ptr<const CellOrder> make_order(const SpaceArrays& space,
                                              const std::vector<CellDomainBuilder*>& fields) {
    auto cell_classes = classes();
    const LogEvent event("order cells");
    const auto has_neighbors = [](const CellDomainBuilder* field) {
      const IndexMap& index_map = *field->domain_.space->index_map;
      return !index_map.ghost_owners().empty() || !index_map.ghost_holders().empty();
    };
    std::vector<std::uint8_t> is_interior;
    if (domain_.options.overlap_communication &&
        std::any_of(fields.begin(), fields.end(), has_neighbors)) {
      is_interior.assign(space.mesh->n_cells, 1);
      for (CellDomainBuilder* field : fields) {
        if (field->domain_.space->is_discontinuous()) continue;
        const auto in_field = field->dof_maps_.find_interior_cells();
        for (std::size_t cell = 0; cell < in_field.size(); ++cell)
          is_interior[cell] &= in_field[cell];
      }
    }
    CellOrder order = order_cells(space, std::move(cell_classes), is_interior,
                                  concurrency_for<Number>(domain_.options));
    // Discontinuous cells need nothing of other ranks, so they run while their face halo is
    // exchanged.
    const auto is_discontinuous = [](const CellDomainBuilder* field) {
      return field->domain_.space->is_discontinuous();
    };
    if (domain_.options.overlap_communication && mpi::size(domain_.communicator()) > 1 &&
        std::all_of(fields.begin(), fields.end(), is_discontinuous))
      for (ColorMembers& color : order.colors) color.phase = Phase::during_import;

    // Spaces on one mesh get the same order, unless their constraints tie other cells together.
    const auto known = find_order([&](const auto& d) {
      return d.order->classes == order.classes && d.order->colors == order.colors;
    });
    return known ? known : std::make_shared<const CellOrder>(std::move(order));
  }

  void set_batches() {
    const LogEvent event("cell geometry");
    const auto* same_cells =
        find(same_precision_, [&](const auto& d) { return d.order == domain_.order; });
    const auto* same_points = find(same_precision_, [&](const auto& d) {
      return d.order == domain_.order && d.rule == domain_.rule;
    });
    for (const ColorMembers& members : domain_.order->colors) {
      const std::size_t index = domain_.colors.size();
      CellBatches<Number> batches;
      if (same_cells) {
        batches = same_cells->colors[index];
        batches.update_flags = domain_.options.update_flags;
      } else {
        batches = next_batches(domain_, members, members.entities);
        geometry_.add_shapes(batches);
      }
      domain_.colors.push_back(make_color(domain_, batches, {}));
      add_point_geometry(domain_.colors.back(),
                         same_points ? &same_points->colors[index] : nullptr);
    }
  }

  /// `known` has the same cells and points, or is null.
  void add_point_geometry(Color<Number>& color, const Color<Number>* known) const {
    if (color.cell_class < CellClass::multilinear) return;
    const int dim = domain_.space->mesh->dim;
    const bool is_curved = color.cell_class == CellClass::curved;
    const auto& line = domain_.rule.line.points;
    if (!is_curved)
      color.line_points = upload("line_points", std::vector<Number>(line.begin(), line.end()));
    const unsigned missing = color.update_flags & ~(known ? known->update_flags : update_nothing);
    PointGeometry<Number> fresh;
    const auto provide = [&](UpdateFlags flag, auto member, PackView<Number>& to_compute,
                             const auto& allocate_fresh) {
      if (!is_curved || (color.update_flags & flag) == 0)
        color.*member = {};
      else if ((missing & flag) == 0)
        color.*member = known->*member;
      else
        color.*member = to_compute = allocate_fresh();
    };
    const int n_points = domain_.n_points();
    provide(update_quadrature_points, &CellBatches<Number>::q_points, fresh.q_points,
            [&] { return allocate_packs<Number>("q_points", color.n_batches, n_points, dim); });
    provide(update_gradients, &CellBatches<Number>::inv_jacobian, fresh.inv_jacobian,
            [&] { return allocate_jacobians<Number>(color.n_batches, n_points, dim); });
    provide(update_JxW_values, &CellBatches<Number>::JxW, fresh.JxW,
            [&] { return allocate_packs<Number>("JxW", color.n_batches, n_points, 1); });
    // Even with nothing to store, this finds the cells that are inverted between their corners.
    if (is_curved ? missing != 0 : !known) compute_point_geometry(domain_, color, fresh);
  }

  void set_dof_maps() {
    const LogEvent event("DoF map");
    const auto* same = find_same_dofs(same_precision_);
    const auto* in_other_precision = find_same_dofs(other_precision_);
    for (std::size_t index = 0; index < domain_.colors.size(); ++index) {
      Color<Number>& color = domain_.colors[index];
      static_cast<DofMap&>(color) = same ? dof_maps_.from(same->colors[index])
                                    : in_other_precision
                                        ? dof_maps_.from(in_other_precision->colors[index])
                                        : dof_maps_.of_cells(color);
    }
  }

  void set_hints() {
    if (on_gpu || domain_.space->is_discontinuous()) return;
    const LogEvent event("cache hints");
    auto& lazy_zeroing = domain_.hints.lazy_zeroing;
    if (const auto* same = find_same_dofs(same_precision_))
      domain_.hints = same->hints;
    else
      add_cold_lines(domain_);
    if (!domain_.options.zero_lazily)
      lazy_zeroing.reset();
    else if (!lazy_zeroing)
      lazy_zeroing = std::make_shared<LazyZeroing>(*domain_.space, domain_.colors);
  }

  Domain<Number>& domain_;
  /// The living domains on the mesh, in this precision and in the other.
  std::vector<DomainPointer<Number>> same_precision_;
  std::vector<DomainPointer<Other>> other_precision_;
  CellGeometry geometry_;
  DofMapBuilder<Number> dof_maps_;
};

/// A domain with only its space, rule and options. Throws unless the space has the given shape, and
/// the message then begins with `subject`.
template <class Number>
std::shared_ptr<Domain<Number>> start_domain(const std::shared_ptr<const SpaceArrays>& space,
                                             FieldShape shape, const CellRule& rule,
                                             const MatrixFreeOptions& options,
                                             const std::string& subject) {
  if (rule.family != space->mesh->family)
    throw UsageError(
        space->mesh->cell().is_simplex()
            ? "The MatrixFree is compiled for quadrilaterals or hexahedra, but its mesh has kept "
              "its simplices. Use SimplexElement in place of Element."
            : "The MatrixFree is compiled for simplices, but its mesh has quadrilaterals or "
              "hexahedra. Use Element, or read a mesh of simplices with Simplices::keep.");
  const auto [degree, n_components] = shape;
  if (degree != space->degree)
    throw UsageError(
        fmt::format("{} is compiled for degree {}, but its space has "
                    "degree {}. Make the Element and the FunctionSpace agree.",
                    subject, degree, space->degree));
  if (n_components != space->n_components)
    throw UsageError(
        fmt::format("{} is compiled for {} components, but its space has "
                    "{}. Make the Element and the FunctionSpace agree.",
                    subject, n_components, space->n_components));

  auto domain = std::make_shared<Domain<Number>>();
  domain->space = space;
  domain->rule = rule;
  domain->options = options;
  return domain;
}

}  // namespace

void require_continuity(const SpaceArrays& space, bool is_discontinuous,
                        const std::string& subject) {
  if (space.is_discontinuous() == is_discontinuous) return;
  throw UsageError(subject +
                   (is_discontinuous
                        ? " is compiled for a DiscontinuousElement, but its space is continuous. "
                          "Use Element, or make a discontinuous_space."
                        : " is compiled for a continuous element, but its space is discontinuous. "
                          "Use DiscontinuousElement, which names the degree."));
}

template <class Number>
DomainPointer<Number> make_cell_domain(const std::shared_ptr<const SpaceArrays>& space, int degree,
                                       int n_components, const CellRule& rule,
                                       const MatrixFreeOptions& options) {
  const LogEvent event("MatrixFree set-up");
  const auto domain =
      start_domain<Number>(space, {degree, n_components}, rule, options, "The MatrixFree");
  mpi::fail_together(domain->communicator(), [&] { CellDomainBuilder<Number>(*domain).build(); });
  LivingDomains<Number>::add(domain);
  return domain;
}

template <class Number>
DomainPointer<Number> make_mixed_domain(const std::shared_ptr<const SpaceArrays>& space,
                                        const std::vector<FieldShape>& shapes, const CellRule& rule,
                                        const MatrixFreeOptions& options) {
  const LogEvent event("MatrixFree set-up");
  if (shapes.size() != space->fields.size())
    throw UsageError(
        fmt::format("The MatrixFree is compiled for {} fields, but its space has {}. Make the "
                    "MixedElement and the MixedSpace agree.",
                    shapes.size(), space->fields.size()));
  std::vector<std::shared_ptr<Domain<Number>>> fields;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    fields.push_back(start_domain<Number>(space->fields[i], shapes[i], rule, options,
                                          fmt::format("Field {} of the MatrixFree", i)));
    fields[i]->is_field = true;
    fields[i]->point_set = fields[0]->point_set;
  }
  mpi::fail_together(space->index_map->communicator(),
                     [&] { CellDomainBuilder<Number>::build_together(*space, fields); });
  for (const auto& field : fields) LivingDomains<Number>::add(field);
  return join_fields<Number>(space, {fields.begin(), fields.end()});
}

template DomainPointer<double> make_mixed_domain(const std::shared_ptr<const SpaceArrays>&,
                                                 const std::vector<FieldShape>&, const CellRule&,
                                                 const MatrixFreeOptions&);
template DomainPointer<float> make_mixed_domain(const std::shared_ptr<const SpaceArrays>&,
                                                const std::vector<FieldShape>&, const CellRule&,
                                                const MatrixFreeOptions&);
template DomainPointer<double> make_cell_domain(const std::shared_ptr<const SpaceArrays>&, int, int,
                                                const CellRule&, const MatrixFreeOptions&);
template DomainPointer<float> make_cell_domain(const std::shared_ptr<const SpaceArrays>&, int, int,
                                               const CellRule&, const MatrixFreeOptions&);

}  // namespace sumac::detail
