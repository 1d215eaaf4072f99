#include "sumac/matrix_free/detail/term.h"

#include <algorithm>

#include "sumac/base/log.h"

namespace sumac::detail {

namespace {

template <class Number>
bool overlap(const Vector<Number>& a, const Vector<Number>& b) {
  return a.contains(b) || b.contains(a);
}

/// Runs a term on its colors of one phase. If it `zeroes`, it does so as its `LazyZeroing` says.
template <class Number>
void run_phase_of(const Term<Number>& term, Phase phase, Vector<Number>& dst,
                  const Vector<Number>& src, bool reads_plain, bool zeroes) {
  const Domain<Number>& domain = term.domain();
  for (std::size_t index = 0; index < domain.colors.size(); ++index) {
    if (domain.colors[index].phase != phase) continue;
    Source<Number> sources[max_fields];
    Target<Number> targets[max_fields];
    for (int i = 0; i < domain.n_fields(); ++i) {
      const Domain<Number>& field = domain.field(i);
      const Color<Number>& color = field.colors[index];
      const NodeMap map = field.node_map(color);
      const int block = term.first_field() + i;
      sources[i] = {src.block(block).with_halo().storage().data(), map, reads_plain};
      targets[i] = {dst.block(block).with_halo().storage().data(), map,
                    zeroes ? field.hints.lazy_zeroing->of(color) : FreshRuns()};
    }
    term.run_fields(index, {0, domain.colors[index].n_batches}, sources, targets);
  }
}

}  // namespace

template <class Number>
void run_terms(const Term<Number>* const* terms, std::size_t n_terms, Vector<Number>& dst,
               const Vector<Number>& src, LoopMode mode) {
  const LogEvent event("operator apply");
  const Domain<Number>& system = terms[0]->system();
  src.require_layout(*system.space->index_map, "The source vector");
  dst.require_layout(*system.space->index_map, "The destination vector");
  if (overlap(src, dst))
    throw UsageError(
        "The source is also the destination, which is written while the source is "
        "still being read. Use two vectors.");
  for (std::size_t t = 0; t < n_terms; ++t) terms[t]->prepare(&dst);

  // The first term on the cells that has all fields zeroes `dst` as it goes, and so runs before the
  // others.
  const auto can_zero = [&](const Term<Number>* term) {
    return !mode.adds && term->domain().hints.lazy_zeroing &&
           term->domain().n_fields() == system.n_fields();
  };
  const std::size_t leader = std::find_if(terms, terms + n_terms, can_zero) - terms;
  const bool is_lazy = leader < n_terms;

  // A kernel that throws must not leave a message in flight, so its error waits for the exchange.
  std::exception_ptr failure;
  const auto run_phase = [&](Phase phase) {
    try {
      for (std::size_t t = 0; t < n_terms && !failure; ++t)
        run_phase_of(*terms[(leader + t) % n_terms], phase, dst, src, mode.reads_plain,
                     is_lazy && t == 0);
    } catch (...) {
      failure = std::current_exception();
    }
  };
  const auto for_each_target = [&](const auto& work) {
    for (int i = 0; i < system.n_fields(); ++i) work(i, dst.block(i).with_halo());
  };

  src.update_ghost_values_start();
  for_each_target([&](int i, Vector<Number>& target) {
    if (mode.adds) dst.block(i).copy_to_twin();
    zero_storage(target, mode.adds || is_lazy ? target.index_map()->n_owned() : 0);
    if (is_lazy)
      terms[leader]->domain().field(i).hints.lazy_zeroing->zero_first(target.storage().data());
  });
  run_phase(Phase::during_import);
  src.update_ghost_values_finish();
  system.constraints->fill_scratch(src);
  run_phase(Phase::with_ghosts);
  for_each_target([&](int i, Vector<Number>& target) {
    system.constraints->field(i).add_scratch_to_masters(target);
    target.compress_start();
  });
  run_phase(Phase::during_compress);
  for_each_target([&](int i, Vector<Number>& target) {
    target.compress_finish();
    dst.block(i).copy_from_twin();
  });
  if (failure) std::rethrow_exception(failure);
}

template <class Number>
void prepare_input(const Domain<Number>& domain, const Vector<Number>& input,
                   const Vector<Number>* dst) {
  input.require_layout(*domain.space->index_map, "A further vector of the loop");
  if (dst && overlap(input, *dst))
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
