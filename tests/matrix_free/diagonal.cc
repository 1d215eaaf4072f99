// The sum-factorized diagonal at sizes for which no test compiles an operator.

#include "sumac/operators/detail/stock_coefficient.h"
#include "support/operator_checks.h"

namespace sumac::testing {
namespace {

/// k grad u . grad v + 3 u v, which has a diagonal and no kernel.
class TangentOnly final : public detail::Term<double> {
 public:
  TangentOnly(const detail::DomainPointer<double>& domain, detail::TangentPart<double> k)
      : Term(domain), k_(k) {}

  void run(std::size_t, detail::BatchRange, const detail::Source<double>&,
           const detail::Target<double>&) const override {
    ADD_FAILURE() << "The diagonal has applied the operator.";
  }

  std::optional<detail::ColorTangent<double>> tangent(std::size_t color) const override {
    using Stored = detail::StoredTangent<double>;
    Stored stored;
    stored.is_zero = false;
    stored.parts[Stored::a] = k_;
    stored.parts[Stored::reaction].constant = 3;
    return detail::ColorTangent<double>{stored, domain().colors[color].first_batch};
  }

 private:
  detail::TangentPart<double> k_;
};

// On a GPU the largest cells do not fit into shared memory.
TEST(Diagonal, IsRightForTheLowestAndHighestDegreesAndTheMostPoints) {
  for (const auto& [degree, n_points] : {std::pair{1, 2}, {1, 4}, {4, 10}, {8, 9}, {8, 18}}) {
    SCOPED_TRACE("degree " + std::to_string(degree) + ", points " + std::to_string(n_points));
    const FunctionSpace<3> space(Mesh<3>::cube(), degree);
    const auto domain = detail::make_cell_domain<double>(space.arrays(), degree, 1,
                                                         detail::gauss_rule(n_points), {});
    const PointData<double> two = detail::tabulate<3>(domain, constant(2));

    // On the unit cube, the trace is a sum of products of the traces of the 1D matrices.
    const auto& rule = domain->rule.line;
    const auto nodes = detail::gauss_lobatto_rule(degree + 1).points;
    const auto trace_of = [&](const std::vector<double>& table) {
      double sum = 0;
      for (std::size_t i = 0; i < table.size(); ++i)
        sum += rule.weights[i / nodes.size()] * table[i] * table[i];
      return sum;
    };
    const double M = trace_of(detail::lagrange_values(nodes, rule.points));
    const double K = trace_of(detail::lagrange_derivatives(nodes, rule.points));
    const double expected = 2 * 3 * K * M * M + 3 * M * M * M;

    Vector<double> ones(space.index_map());
    ones.fill(1);
    const detail::StockCoefficient<double> uniform(2.0);
    const detail::StockCoefficient<double> stored(two);
    for (const auto& k : {uniform.part(), stored.part()}) {
      Vector<double> diagonal(space.index_map());
      detail::add_diagonal<double>(TangentOnly(domain, k), diagonal);
      diagonal.compress();
      EXPECT_NEAR(diagonal.dot(ones), expected, tolerance<double>() * expected);
    }
  }
}

}  // namespace
}  // namespace sumac::testing
