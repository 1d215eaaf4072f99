#include "sumac/space/function_space.h"

#include "boundary_dofs.h"
#include "space_builder.h"

namespace sumac {

template <int dim>
FunctionSpace<dim>::FunctionSpace(const Mesh<dim>& mesh, int degree, int n_components,
                                  const Dirichlet& dirichlet)
    : mesh_(mesh), dirichlet_(dirichlet) {
  detail::check_element(mesh.state(), degree, n_components);
  const auto places = detail::dirichlet_places(*mesh.arrays(), n_components, dirichlet);
  arrays_ = detail::build_space(mesh.state(), degree, n_components, places);
  detail::refuse_hanging_pins(*arrays_, places);
}

template class FunctionSpace<2>;
template class FunctionSpace<3>;

}  // namespace sumac
