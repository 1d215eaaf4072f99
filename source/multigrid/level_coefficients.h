#pragma once

#include <list>

#include "sumac/multigrid/detail/level_operator.h"
#include "transfer.h"

namespace sumac::detail {

/// Averages values from [finer cell][n_entries] to [cell][n_entries]. It is empty if both levels
/// have the same mesh.
using CellAverage = std::function<std::vector<double>(const std::vector<double>&, int n_entries)>;

/// A level's copies of the vectors, point data and fields that forms name. A vector is
/// interpolated. Point data and fields have their own values on the finest level. On the others
/// they have their mean over each cell, or over a term's faces in each cell, which never leaves the
/// range of those values. Only the finest level has interior faces. All calls are collective.
template <class Number>
class LevelCoefficients final : public LevelInputs<Number> {
 public:
  /// The constructor for the finest level, given the cells that the forms were written for.
  explicit LevelCoefficients(DomainPointer<double> original) : original_(std::move(original)) {}
  LevelCoefficients(LevelCoefficients& finer, const Transfer& transfer, CellAverage average)
      : original_(finer.original_),
        finer_(&finer),
        transfer_(&transfer),
        average_(std::move(average)) {}

  /// Drops all copies.
  void attach(const DomainPointer<Number>& domain) override;
  const Vector<Number>& operator()(const Vector<double>& vector) override;
  PointData<Number> operator()(const PointData<double>& data) override { return find(data).copy; }
  PointData<Number> at_points(const FieldCoefficient& field,
                              const DomainPointer<Number>& domain) override;

  /// Makes all copies anew. The finer level must have done so first.
  void update();

  /// A copy that is not kept up to date.
  Vector<Number> convert(const Vector<double>& vector) const;

  /// The largest magnitude in each of the vectors that the forms name.
  std::vector<double> vector_sizes() const;

  const Domain<Number>& domain() const { return *domain_; }

 private:
  struct VectorCopy {
    const Vector<double>* original;
    Vector<Number> copy;
  };
  struct DataCopy {
    PointData<double> original;
    PointData<Number> copy;
    /// The means over each cell, as [cell][entry]. Levels on the same mesh share them.
    DeviceArray<double> means;
  };
  struct FieldCopy {
    FieldCoefficient original;
    /// The values at the points. On the finest level they follow the field, while the term's handle
    /// to them does not.
    PointData<Number> copy;
    /// The same term's copy on the next finer level, or null on the finest.
    const FieldCopy* finer;
    /// The means over each cell, as [cell][entry]. For faces, each cell has its integrals instead,
    /// followed by the area.
    DeviceArray<double> means;
  };

  DataCopy& find(const PointData<double>& data);
  void assign(Vector<Number>& copy, const Vector<double>& original,
              const Vector<Number>* finer_copy) const;
  void refresh(VectorCopy& entry);
  void refresh(DataCopy& entry);
  void refresh(FieldCopy& entry);
  DeviceArray<double> on_this_mesh(const DeviceArray<double>& finer_means, int n_entries) const;

  DomainPointer<double> original_;
  DomainPointer<Number> domain_;
  LevelCoefficients* finer_ = nullptr;
  const Transfer* transfer_ = nullptr;
  CellAverage average_;
  // Terms point into these lists.
  std::list<VectorCopy> vectors_;
  std::list<DataCopy> data_;
  std::list<FieldCopy> fields_;
};

}  // namespace sumac::detail
