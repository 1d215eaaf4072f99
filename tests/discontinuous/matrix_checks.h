#pragma once

// Compares operators that have terms on faces with deal.II's assembled matrices.

#include "discontinuous/general_form.h"
#include "support/operator_checks.h"

namespace sumac::testing::face_matrices {

// Each element costs compile time, so these few cover degrees, points, precisions and components.
using Cubic3D = DiscontinuousElement<3, 3>;
using OverintegratedPair2D = DiscontinuousElement<2, 2, 2, 4>;
using HighDegree2D = DiscontinuousElement<2, 8>;
using CollocatedFloatPair3D = DiscontinuousElement<3, 1, 2, 2, float, Quadrature::gauss_lobatto>;
using Mixed2D = MixedElement<Element<2, 2>, DiscontinuousElement<2, 1, 2>>;

/// How a comparison is made on some mesh.
struct Conditions {
  /// About the size of the mesh, and a period of it if it has any.
  double length = 1;
  /// The relative error that rounding may cause, if it is above the usual one.
  double rounding = 0;
  std::vector<MatrixFreeOptions> options{MatrixFreeOptions()};
};

template <class Element>
auto space_of(const FaceReference<Element::dim>& reference) {
  if constexpr (detail::is_mixed<Element>)
    return MixedSpace<Element::dim>(reference.fields());
  else
    return reference.fields().front();
}

/// Checks the product with a random vector and the diagonal, for each field by itself.
template <class Element, class... Forms>
void expect_matrix(const FaceReference<Element::dim>& reference, const Conditions& conditions,
                   const FaceForm<Element::dim>& expected_form, const Forms&... forms) {
  using Number = typename Element::Number;
  const double allowed = std::max(tolerance<Number>(), conditions.rounding);
  const auto space = space_of<Element>(reference);
  const auto src = to_device<Number>(space.index_map(), noise(*space.index_map()));
  FieldEntries given;
  for (int i = 0; i < src.n_blocks(); ++i) {
    const auto owned = src.block(i).copy_to_host();
    given.emplace_back(owned.begin(), owned.end());
  }
  const FaceResults expected = reference.evaluate(expected_form, given);

  for (std::size_t k = 0; k < conditions.options.size(); ++k) {
    const Operator actual(MatrixFree<Element>(space, conditions.options[k]), forms...);
    auto product = to_device<Number>(space.index_map(), noise(*space.index_map(), 2));
    actual.vmult(product, src);
    const auto diagonal = actual.diagonal();
    for (int i = 0; i < src.n_blocks(); ++i) {
      SCOPED_TRACE("options " + std::to_string(k) + ", field " + std::to_string(i));
      // Only a continuous field has rows of the identity.
      const auto kept = reference.fields()[i].is_discontinuous() ? std::vector<double>() : given[i];
      const std::vector<double> ones(kept.size(), 1);
      EXPECT_LE(relative_difference(product.block(i), expected.product[i], kept), allowed);
      EXPECT_LE(relative_difference(diagonal.block(i), expected.diagonal[i], ones), allowed);
    }
  }
}

/// The general form on cells, interior faces and the boundary.
template <class Element>
void expect_general_form(const FaceReference<Element::dim>& reference,
                         const Conditions& conditions = {}) {
  using namespace general_form;
  constexpr int dim = Element::dim;
  constexpr int n = Element::n_components;
  const double length = conditions.length;
  const FaceKernel<Derivatives::all> kernel{length};
  expect_matrix<Element>(
      reference, conditions,
      {cell_integrand<dim>(n, length), face_integrand<dim>(n, length, Derivatives::all),
       boundary_integrand<dim>(n, length, Derivatives::all)},
      CellKernel{length}, interior_face_term(kernel), boundary_term({}, kernel));
}

template <class Element, general_form::Derivatives derivatives>
void expect_interior_faces(const FaceReference<Element::dim>& reference,
                           const Conditions& conditions) {
  FaceForm<Element::dim> form;
  form.on_interior_faces = general_form::face_integrand<Element::dim>(
      Element::n_components, conditions.length, derivatives);
  expect_matrix<Element>(
      reference, conditions, form,
      interior_face_term(general_form::FaceKernel<derivatives>{conditions.length}));
}

inline void expect_mixed_form(const FaceReference<2>& reference,
                              const Conditions& conditions = {}) {
  FaceForm<2> form;
  form.on_interior_faces = general_form::mixed_face_integrand;
  expect_matrix<Mixed2D>(reference, conditions, form,
                         interior_face_term(general_form::MixedFaceKernel()));
}

}  // namespace sumac::testing::face_matrices
