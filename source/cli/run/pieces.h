#pragma once

#include "problem/layout.h"
#include "run/table.h"

namespace sumac::cli {

/// The components of `coefficient_pieces` for elasticity.
enum ElasticConstant { youngs_modulus, poisson_ratio, density, n_elastic_constants };

/// The diffusivity, or the elastic constants.
std::vector<Piece> coefficient_pieces(const Layout& layout);

/// reaction - source
std::vector<Piece> cell_pieces(const Layout& layout);

/// coefficient u - value
std::vector<Piece> face_pieces(const Layout& layout, const Patch& patch);

}  // namespace sumac::cli
