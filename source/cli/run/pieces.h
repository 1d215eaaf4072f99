#pragma once

// Which formulas of a problem file make up each part of its equation.

#include "problem/layout.h"
#include "run/formula_sum.h"

namespace sumac::cli {

/// A key of the materials whose values are positive, such as the diffusivity.
FormulaSum material_sum(const Layout& layout, const std::string& key);

/// It may reach 0.5 only in the mixed formulation.
FormulaSum poisson_ratio_sum(const Layout& layout);

/// reaction - source
FormulaSum cell_sum(const Layout& layout);

/// coefficient u - value
FormulaSum face_sum(const Layout& layout, const Patch& patch);

}  // namespace sumac::cli
