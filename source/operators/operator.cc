#include "sumac/operators/operator.h"

#include <set>

#include "../matrix_free/face_halo.h"
#include "constant_search.h"
#include "sumac/base/mpi.h"

namespace sumac {

template <class Number>
void Operator<Number>::vmult(Vector<Number>& dst, const Vector<Number>& src) const {
  detail::run_terms(terms_.data(), terms_.size(), dst, src);
  cells_->constraints->copy_constrained(dst, src);
}

template <class Number>
void Operator<Number>::vmult_plain(Vector<Number>& dst, const Vector<Number>& src) const {
  detail::LoopMode mode;
  mode.reads_plain = true;
  detail::run_terms(terms_.data(), terms_.size(), dst, src, mode);
}

template <class Number>
Vector<Number> Operator<Number>::diagonal() const {
  Vector<Number> result(index_map());
  for (const auto* term : terms_) {
    term->prepare(&result);
    mpi::fail_together(cells_->communicator(), [&] { detail::add_diagonal(*term, result); });
  }
  detail::collect_stand_ins(terms_.data(), terms_.size(), result);
  result.compress();
  cells_->constraints->fill_constrained(result, 1);
  return result;
}

template <class Number>
void Operator<Number>::update() {
  for (const auto& term : owned_terms_) term->update();
  if (constant_search_) constant_search_->expire();
}

template <class Number>
std::shared_ptr<const detail::FreeConstants<Number>> Operator<Number>::free_constants() const {
  if (cells_->n_fields() == 1) return nullptr;
  if (!constant_search_) constant_search_ = std::make_shared<detail::ConstantSearch<Number>>();
  return constant_search_->find(*this, *cells_);
}

template <class Number>
std::size_t Operator<Number>::bytes() const {
  std::size_t sum = cells_->bytes() + (constant_search_ ? constant_search_->bytes() : 0);
  std::set<const detail::Domain<Number>*> faces;
  for (const auto* term : terms_) {
    sum += term->bytes();
    if (term->domain().kind != detail::EntityKind::cell) faces.insert(&term->domain());
  }
  std::set<const detail::FaceHalo<Number>*> halos;
  for (const auto* domain : faces) {
    sum += domain->bytes();
    for (int i = 0; i < domain->n_fields(); ++i)
      if (const auto& halo = domain->field(i).halo) halos.insert(halo.get());
  }
  for (const auto* halo : halos) sum += halo->bytes();
  return sum;
}

Vector<double> label_closed_parts(const Operator<double>& A) {
  Vector<double> labels(A.index_map());
  if (const auto constants = A.free_constants()) constants->add_labels(labels);
  return labels;
}

template class Operator<double>;
template class Operator<float>;

}  // namespace sumac
