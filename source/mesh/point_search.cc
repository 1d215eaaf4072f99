#include "point_search.h"

#include <cfloat>
#include <tuple>

#include "../base/exchange.h"
#include "mesh_state.h"
#include "space_filling_curve.h"

namespace sumac::detail {
namespace {

/// Ranks own ascending runs of the keys, so a rank and its cell sort as the cell's key does.
bool is_preferred(const NearestPoint& a, const NearestPoint& b) {
  return b.rank < 0 || std::tie(a.distance, a.rank, a.cell) < std::tie(b.distance, b.rank, b.cell);
}

}  // namespace

PointSearch::PointSearch(const MeshState& mesh)
    : mesh_(mesh.arrays()), comm_(mesh.forest().comm), rank_(mpi::rank(comm_)), basis_(*mesh_) {
  // The cells of a user's triangulation may follow no curve.
  if (mesh.forest().is_users_triangulation) {
    std::vector<Point<3>> corners(mesh_->n_cells);
    for (std::size_t cell = 0; cell < corners.size(); ++cell) corners[cell] = map_of(cell).origin();
    order_ = order_along_curve(corners);
  }
  std::vector<AlignedBox> boxes(mesh_->n_cells);
  for (std::size_t item = 0; item < boxes.size(); ++item) boxes[item] = map_of(cell_of(item)).box();
  cell_tree_ = BoxTree(std::move(boxes));
  ranks_ = gather_all(comm_, std::vector<int>(cell_tree_.top().size(), rank_));
  rank_tree_ = BoxTree(gather_all(comm_, cell_tree_.top()));
}

std::vector<NearestPoint> PointSearch::find(const std::vector<Point<3>>& points) const {
  std::vector<NearestPoint> nearest(points.size());
  std::vector<Question> questions;
  for (std::size_t i = 0; i < points.size(); ++i)
    rank_tree_.for_each_near(points[i], 0, [&](std::size_t item) {
      questions.push_back({points[i], 0, ranks_[item], i});
    });
  ask_ranks(questions, nearest);

  // For a point in no cell, the rank with the nearest box gives a bound on the distance.
  questions.clear();
  for (std::size_t i = 0; i < points.size(); ++i)
    if (nearest[i].rank < 0)
      questions.push_back({points[i], HUGE_VAL, ranks_[rank_tree_.nearest_item(points[i])], i});
  if (mpi::max(comm_, questions.size()) == 0) return nearest;
  ask_ranks(questions, nearest);

  // The other ranks within that bound may be nearer still.
  std::vector<Question> further;
  for (const Question& asked : questions) {
    const double radius = std::max(nearest[asked.point].distance, DBL_MIN);
    rank_tree_.for_each_near(asked.x, radius, [&](std::size_t item) {
      if (ranks_[item] != asked.rank)
        further.push_back({asked.x, radius, ranks_[item], asked.point});
    });
  }
  ask_ranks(further, nearest);
  return nearest;
}

void PointSearch::ask_ranks(const std::vector<Question>& questions,
                            std::vector<NearestPoint>& nearest) const {
  const auto answers = ask<NearestPoint>(
      comm_, questions, [](const Question& question) { return question.rank; },
      [&](const Question& question, std::vector<NearestPoint>& list) {
        NearestPoint found = question.radius == 0 ? find_holder(question.x)
                                                  : find_nearest(question.x, question.radius);
        if (found.rank < 0) return;
        found.material = mesh_->materials[found.cell];
        const CellMap map = map_of(found.cell);
        found.cell_diameter = map.diameter();
        found.cell_center = map.center();
        list.push_back(found);
      });
  for (std::size_t k = 0; k < questions.size(); ++k)
    if (NearestPoint& best = nearest[questions[k].point];
        answers.size(k) > 0 && is_preferred(*answers[k], best))
      best = *answers[k];
}

NearestPoint PointSearch::find_holder(const Point<3>& x) const {
  NearestPoint holder;
  cell_tree_.for_each_near(x, 0, [&](std::size_t item) {
    const LocalIndex cell = cell_of(item);
    if (holder.rank >= 0 && holder.cell < cell) return;
    if (const auto xi = map_of(cell).invert(x)) holder = {rank_, cell, *xi, x, 0, true};
  });
  return holder;
}

NearestPoint PointSearch::find_nearest(const Point<3>& x, double radius) const {
  NearestPoint nearest;
  const auto try_cell = [&](std::size_t item) {
    const CellMap map = map_of(cell_of(item));
    if (map.least_distance(x) > radius) return;
    const Point<3> xi = map.project(x);
    const auto [offset, jacobian] = map(xi);
    const Point<3> miss = x - map.origin() - offset;
    const NearestPoint found{rank_,      cell_of(item),
                             xi,         map.origin() + offset,
                             norm(miss), norm(inverse(jacobian) * miss) < 1e-6};
    if (is_preferred(found, nearest)) nearest = found;
    radius = std::min(radius, found.distance);
  };
  // A projection costs far more than a box, so the most likely cell lowers the radius first.
  const std::size_t likely = cell_tree_.nearest_item(x);
  try_cell(likely);
  cell_tree_.for_each_near(x, radius, [&](std::size_t item) {
    if (item != likely) try_cell(item);
  });
  return nearest;
}

}  // namespace sumac::detail
