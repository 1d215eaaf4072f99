#pragma once

// Which formulas of a problem file make up each part of its equation.

#include "problem/layout.h"
#include "run/formula_sum.h"

namespace sumac::cli {

/// A key of the materials, such as the diffusivity, whose values lie strictly between two bounds.
FormulaSum material_sum(const Layout& layout, const std::string& key, double above = 0,
                        double below = HUGE_VAL);

/// reaction - source
FormulaSum cell_sum(const Layout& layout);

/// coefficient u - value
FormulaSum face_sum(const Layout& layout, const Patch& patch);

}  // namespace sumac::cli
