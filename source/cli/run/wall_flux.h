#pragma once

#include "run/equation.h"

namespace sumac::cli {

/// Integrals of f, which is the formula for component c of u.
struct Flux {
  /// The integral of f n_c, where n is the outward normal.
  double net = 0;
  /// A bound on the error of `net`.
  double uncertainty = 0;
  /// The integrals of |f n_c| and of |f|.
  double gross = 0;
  double size = 0;

  void add(const Flux& other) {
    net += other.net;
    uncertainty += other.uncertainty;
    gross += other.gross;
    size += other.size;
  }
};

/// The flux of a formula through some boundary faces. The element's quadrature can miss a narrow
/// inlet, and is far off at a jump. So this samples each face finely, on the host.
class WallFlux {
 public:
  /// Collective.
  WallFlux(const Equation& equation, const BoundaryGroups& where, const Expression& value,
           int component);

  /// The number of this rank's faces, which are in the order of a `Boundary`.
  std::size_t n_faces() const { return shapes_.size(); }
  Flux through(std::size_t face, double time) const;

 private:
  /// The Lagrange polynomials of a line and their derivatives, at one place.
  struct LagrangeBasis {
    LagrangeBasis(const std::vector<double>& nodes, double place);
    std::vector<double> values;
    std::vector<double> slopes;
  };
  /// A face is the polynomial image of a line or a square that runs through `points`.
  struct FaceShape {
    std::vector<Point<3>> points;
    /// Plus or minus one, to make the normal point outward.
    double sign = 1;
    /// How far the normals are from those of the mesh, which may have a higher degree.
    double normal_error = 0;
  };
  struct SurfacePoint {
    Point<3> point;
    /// The normal, times the area per unit of reference area.
    Point<3> area;
  };

  SurfacePoint place_on(const FaceShape& shape, const LagrangeBasis& along,
                        const LagrangeBasis& across) const;
  /// `numbers` has a point and a normal for each quadrature point. `add_triangles` is for the faces
  /// of tetrahedra.
  void add_shapes(const std::vector<double>& numbers, const std::vector<double>& nodes);
  void add_triangles(const std::vector<double>& numbers);
  void compare_normals(FaceShape& shape, const LagrangeBasis& along, const LagrangeBasis& across,
                       const Point<3>& normal) const;

  Expression value_;
  int component_;
  int dim_;
  std::vector<FaceShape> shapes_;
  /// The basis at the sample points: the middles of equal intervals, and next to both ends.
  std::vector<LagrangeBasis> samples_;
  std::vector<double> weights_;
};

}  // namespace sumac::cli
