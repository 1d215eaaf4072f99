#include "sumac/matrix_free/detail/term.h"

#include <algorithm>

#include "sumac/base/log.h"

namespace sumac::detail {

template <class Number>
void run_terms(const Term<Number>* const* terms, std::size_t n_terms, Vector<Number>& dst,
               const Vector<Number>& src, LoopMode mode) {
  const LogEvent event("operator apply");
  const auto& constraints = *terms[0]->domain().constraints;
  const IndexMap& index_map = *terms[0]->domain().space->index_map;
  src.require_layout(index_map, "The source vector");
  dst.require_layout(index_map, "The destination vector");
  if (&src == &dst)
    throw UsageError(
        "The source is also the destination, which is written while the source is "
        "still being read. Use two vectors.");
  for (std::size_t t = 0; t < n_terms; ++t) terms[t]->prepare(&dst);

  // The first term on the cells zeroes `dst` as it goes, and so runs before the others.
  const auto can_zero = [&](const auto* term) {
    return !mode.adds && term->domain().hints.lazy_zeroing;
  };
  const std::size_t leader = std::find_if(terms, terms + n_terms, can_zero) - terms;
  const auto* lazy = leader < n_terms ? terms[leader]->domain().hints.lazy_zeroing.get() : nullptr;

  // A kernel that throws must not leave a message in flight, so its error waits for the exchange.
  std::exception_ptr failure;
  const auto run_phase = [&](Phase phase) {
    try {
      for (std::size_t t = 0; t < n_terms && !failure; ++t) {
        const Term<Number>& term = *terms[(leader + t) % n_terms];
        const auto& domain = term.domain();
        for (std::size_t index = 0; index < domain.colors.size(); ++index) {
          const auto& color = domain.colors[index];
          if (color.phase != phase) continue;
          const NodeMap map = domain.node_map(color);
          term.run(index, {0, color.n_batches}, {src.storage().data(), map, mode.reads_plain},
                   {dst.storage().data(), map, lazy && t == 0 ? lazy->of(color) : FreshRuns()});
        }
      }
    } catch (...) {
      failure = std::current_exception();
    }
  };

  src.update_ghost_values_start();
  zero_storage(dst, mode.adds || lazy ? index_map.n_owned() : 0);
  if (lazy) lazy->zero_first(dst.storage().data());
  run_phase(Phase::during_import);
  src.update_ghost_values_finish();
  constraints.fill_scratch(src);
  run_phase(Phase::with_ghosts);
  constraints.add_scratch_to_masters(dst);
  dst.compress_start();
  run_phase(Phase::during_compress);
  dst.compress_finish();
  if (failure) std::rethrow_exception(failure);
}

template <class Number>
void prepare_input(const Domain<Number>& domain, const Vector<Number>& input,
                   const Vector<Number>* dst) {
  input.require_layout(*domain.space->index_map, "A further vector of the loop");
  if (&input == dst)
    throw UsageError("A vector that the kernel reads is also the destination. Use two vectors.");
  input.update_ghost_values();
  domain.constraints->fill_scratch(input);
}

template void run_terms(const Term<double>* const*, std::size_t, Vector<double>&,
                        const Vector<double>&, LoopMode);
template void run_terms(const Term<float>* const*, std::size_t, Vector<float>&,
                        const Vector<float>&, LoopMode);
template void prepare_input(const Domain<double>&, const Vector<double>&, const Vector<double>*);
template void prepare_input(const Domain<float>&, const Vector<float>&, const Vector<float>*);

}  // namespace sumac::detail
