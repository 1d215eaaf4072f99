#include "sumac/matrix_free/detail/term.h"

#include <algorithm>

#include "face_halo.h"
#include "sumac/base/log.h"

namespace sumac::detail {

namespace {

template <class Number>
bool overlap(const Vector<Number>& a, const Vector<Number>& b) {
  return a.contains(b) || b.contains(a);
}

/// Whether the cells of a domain can zero the destination as they go. Discontinuous ones must all
/// do so before any face adds to them.
template <class Number>
bool can_zero_lazily(const Domain<Number>& domain) {
  const auto is_early = [](const Color<Number>& color) {
    return color.phase != Phase::during_compress;
  };
  bool can = domain.kind == EntityKind::cell && domain.options.zero_lazily;
  for (int i = 0; i < domain.n_fields() && can; ++i)
    can = domain.field(i).space->is_discontinuous()
              ? std::all_of(domain.colors.begin(), domain.colors.end(), is_early)
              : domain.field(i).hints.lazy_zeroing != nullptr;
  return can;
}

template <class Number>
FreshRuns fresh_runs(const Domain<Number>& field, const Color<Number>& color) {
  if (field.hints.lazy_zeroing) return field.hints.lazy_zeroing->of(color);
  return {nullptr, nullptr, field.space->element().dofs_per_cell(), field.space->n_components};
}

/// Runs a term on its colors of one phase. With `zeroes`, each batch first zeroes the entries of
/// `dst` that it is the first to add to.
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
                    zeroes ? fresh_runs(field, color) : FreshRuns()};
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
    return !mode.adds && can_zero_lazily(term->domain()) &&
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

  const FaceHalos<Number> halos(terms, n_terms);
  src.update_ghost_values_start();
  halos.for_each(src, [](auto& halo, const auto& field) { halo.start_import(field); });
  for_each_target([&](int i, Vector<Number>& target) {
    if (mode.adds) dst.block(i).copy_to_twin();
    zero_storage(target, mode.adds || is_lazy ? target.index_map()->n_owned() : 0);
    if (is_lazy && !system.space->field(i).is_discontinuous())
      terms[leader]->domain().field(i).hints.lazy_zeroing->zero_first(target.storage().data());
  });
  run_phase(Phase::during_import);
  src.update_ghost_values_finish();
  halos.for_each(src, [](auto& halo, const auto& field) { halo.finish_import(field); });
  system.constraints->fill_stand_ins(src);
  run_phase(Phase::with_ghosts);
  for_each_target([&](int i, Vector<Number>& target) {
    system.constraints->field(i).add_stand_ins_to_masters(target);
    target.compress_start();
  });
  halos.for_each(dst, [](auto& halo, const auto& field) { halo.start_export(field); });
  run_phase(Phase::during_compress);
  for_each_target([](int /*i*/, Vector<Number>& target) { target.compress_finish(); });
  halos.for_each(dst, [](auto& halo, auto& field) { halo.finish_export(field); });
  for (int i = 0; i < system.n_fields(); ++i) dst.block(i).copy_from_twin();
  if (failure) std::rethrow_exception(failure);
}

template <class Number>
void prepare_input(const Domain<Number>& domain, const Vector<Number>& input,
                   const Vector<Number>* dst) {
  input.require_layout(*domain.space->index_map, "A further vector of the loop");
  if (dst && overlap(input, *dst))
    throw UsageError("A vector that the kernel reads is also the destination. Use two vectors.");
  input.update_ghost_values();
  domain.constraints->fill_stand_ins(input);
  FaceHalos<Number>(domain).import_now(input);
}

template void run_terms(const Term<double>* const*, std::size_t, Vector<double>&,
                        const Vector<double>&, LoopMode);
template void run_terms(const Term<float>* const*, std::size_t, Vector<float>&,
                        const Vector<float>&, LoopMode);
template void prepare_input(const Domain<double>&, const Vector<double>&, const Vector<double>*);
template void prepare_input(const Domain<float>&, const Vector<float>&, const Vector<float>*);

}  // namespace sumac::detail
