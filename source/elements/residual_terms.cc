#include "../physics/buffer_size.h"
#include "kernel_table.h"
#include "sumac/base/mpi.h"
#include "sumac/physics/detail/compiled_residual.h"

namespace sumac::detail::compiled {
namespace {

class LoadTerm final : public Term<double> {
 public:
  LoadTerm(const DomainPointer<double>& domain, BoundCoefficient<double> f)
      : Term(domain), integrate_(kernels_for(*domain).integrate_source), f_(std::move(f)) {}

  void prepare(const Vector<double>* /*dst*/) const override { f_.refresh(); }

  void run(std::size_t index, BatchRange batches, const Source<double>& /*src*/,
           const Target<double>& dst) const override {
    const auto& color = domain().colors[index];
    Integrand integrand;
    if (f_.data) integrand.source = TangentPart<double>::of(f_.data->values());
    integrand.source.constant = f_.number.value();
    integrand.batch_shift = color.first_batch;
    integrate_(color, batches, integrand, dst);
  }

  std::size_t bytes() const override { return f_.bytes(); }

 private:
  KernelTable<double>::Integrate integrate_;
  BoundCoefficient<double> f_;
};

/// Several CPU threads can only add to a vector at once if the buffer holds a chunk for each.
std::size_t batches_in_law_buffer(const Domain<double>& domain, int n_entries) {
  const std::size_t n_threads = on_gpu ? 1 : ExecutionSpace().concurrency();
  std::size_t n_batches = batches_in_buffer(domain, n_entries);
  for (const auto& color : domain.colors)
    if (n_threads > 1)
      n_batches = std::max(
          n_batches, std::min<std::size_t>(n_threads * color.batches_per_chunk, color.n_batches));
  return n_batches;
}

class LawTerm final : public Term<double> {
 public:
  LawTerm(const DomainPointer<double>& domain, LawOnBuffer law, bool has_flux,
          BoundCoefficients<double> coefficients)
      : Term(domain),
        kernels_(kernels_for(*domain)),
        integrate_(has_flux ? kernels_.integrate_source_and_flux : kernels_.integrate_source),
        law_(std::move(law)),
        coefficients_(std::move(coefficients)) {
    const auto entries =
        buffer_entries(domain->space->mesh->dim, domain->space->n_components, domain->kind);
    const int n_entries = entries.reaction;
    mpi::fail_together(domain->communicator(), [&] {
      packs_ = allocate_packs<double>("law_buffer", batches_in_law_buffer(*domain, n_entries),
                                      domain->n_points(), n_entries);
    });
    integrand_.source = TangentPart<double>::of(packs_, entries.value);
    if (has_flux) integrand_.flux = TangentPart<double>::of(packs_, entries.gradient);
  }

  void prepare(const Vector<double>* /*dst*/) const override { coefficients_.refresh(); }

  void run(std::size_t index, BatchRange batches, const Source<double>& src,
           const Target<double>& dst) const override {
    const auto& color = domain().colors[index];
    const auto step = static_cast<std::uint32_t>(packs_.extent(0));
    Integrand integrand = integrand_;
    for (std::uint32_t begin = batches.begin; begin < batches.end; begin += step) {
      const PointBuffer<double> buffer{packs_.data(),
                                       packs_.extent_int(1),
                                       packs_.extent_int(2),
                                       {begin, std::min(begin + step, batches.end)}};
      kernels_.write_state(color, buffer, src);
      law_(color, buffer);
      integrand.batch_shift = -std::ptrdiff_t{begin};
      integrate_(color, buffer.batches, integrand, dst);
    }
  }

  std::size_t bytes() const override { return bytes_of(packs_) + coefficients_.bytes(); }

 private:
  KernelTable<double> kernels_;
  KernelTable<double>::Integrate integrate_;
  LawOnBuffer law_;
  BoundCoefficients<double> coefficients_;
  PackView<double> packs_;
  Integrand integrand_;
};

}  // namespace

TermPointer<double> law_term(const DomainPointer<double>& domain, LawOnBuffer law, bool has_flux,
                             BoundCoefficients<double> coefficients) {
  return std::make_unique<LawTerm>(domain, std::move(law), has_flux, std::move(coefficients));
}

TermPointer<double> load_term(const DomainPointer<double>& domain,
                              const BoundCoefficient<double>& f) {
  return std::make_unique<LoadTerm>(domain, f);
}

}  // namespace sumac::detail::compiled
