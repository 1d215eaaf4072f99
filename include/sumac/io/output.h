#pragma once

#include "sumac/fields/detail/field.h"
#include "sumac/io/detail/vtu.h"
#include "sumac/io/vtu_options.h"

namespace sumac {

/// A function on a space, copied under a name for output. The copy is on the device. Making one is
/// collective.
struct OutputField : detail::NamedField {
  template <int dim, class Number>
  OutputField(std::string field_name, const FunctionSpace<dim>& field_space,
              const Vector<Number>& u)
      : NamedField{std::move(field_name), field_space.arrays(),
                   std::make_shared<Vector<double>>(detail::completed(*field_space.arrays(), u))} {}
};

/// Writes the mesh, its materials and the fields into one VTU file of high-order cells, as in
/// `write_vtu("result.vtu", mesh, {{"u", space, u}})`. The file appears whole or not at all, and
/// only rank 0 needs to reach it. If any field is discontinuous, cells share no points. Collective.
template <int dim>
void write_vtu(const std::string& path, const Mesh<dim>& mesh,
               const std::vector<OutputField>& fields = {}, const VtuOptions& options = {}) {
  detail::write_vtu(path, mesh, std::vector<detail::NamedField>(fields.begin(), fields.end()), {},
                    options);
}

}  // namespace sumac
