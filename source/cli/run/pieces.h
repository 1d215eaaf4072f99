#pragma once

// Which formulas of a problem file make up each part of its equation.

#include "problem/layout.h"
#include "run/formula_sum.h"

namespace sumac::cli {

/// The formulas of all materials for a key whose values must be positive, such as the diffusivity.
FormulaSum material_sum(const Layout& layout, const std::string& key);

/// Poisson's ratio, which may reach 0.5 only in the mixed formulation.
FormulaSum poisson_ratio_sum(const Layout& layout);

/// The terms without gradients in the cells: reaction - source.
FormulaSum cell_sum(const Layout& layout);

/// The terms on the faces of a patch: coefficient u - value.
FormulaSum face_sum(const Layout& layout, const Patch& patch);

}  // namespace sumac::cli
