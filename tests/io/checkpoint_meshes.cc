#include "checkpoint_support.h"
#include "io/hdf5_basics.h"
#include "mesh/mesh_state.h"
#include "sumac/space/free_motion.h"
#include "support/meshes.h"
#include "support/simplex_meshes.h"

namespace sumac {
namespace {

using testing::data_file;
using ::testing::HasSubstr;
using testing::message_of;

template <int dim>
Point<dim> bend(const Point<dim>& x) {
  Point<dim> y = x;
  y[0] += 0.1 * std::sin(2 * x[1]);
  y[1] += 0.1 * x[0] * x[dim - 1];
  return y;
}

template <int dim>
bool is_near_origin(const Point<dim>& x) {
  return norm(x) < 0.6;
}

using ObjectBytes = std::map<std::string, std::string>;

/// The bytes of each dataset and attribute. Where they lie in the file is up to HDF5.
ObjectBytes objects_in(const std::string& path) {
  using detail::Hdf5Handle;
  const auto add_attribute = [](hid_t object, const char* name, const H5A_info_t* info, void* all) {
    const Hdf5Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    std::string bytes(info->data_size, '\0');
    const herr_t status = H5Aread(attribute, Hdf5Handle(H5Aget_type(attribute)), bytes.data());
    *static_cast<std::string*>(all) += name + bytes;
    return status;
  };
  const auto add_name = [](hid_t /*root*/, const char* name, const H5L_info_t* /*info*/,
                           void* all) {
    static_cast<ObjectBytes*>(all)->emplace(name, "");
    return herr_t{0};
  };
  const Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, detail::file_access()));
  ObjectBytes objects{{"/", ""}};
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add_name, &objects);
  for (auto& [name, bytes] : objects) {
    const Hdf5Handle object(H5Oopen(file, name.c_str(), H5P_DEFAULT));
    if (H5Iget_type(object) == H5I_DATASET) bytes.resize(H5Dget_storage_size(object));
    if (!bytes.empty())
      H5Dread(object, Hdf5Handle(H5Dget_type(object)), H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data());
    H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, add_attribute, &bytes);
  }
  return objects;
}

/// The same cells on the same ranks, bit for bit, and so on all coarser levels.
void expect_equal(const detail::MeshState& first, const detail::MeshState& second) {
  const detail::MeshArrays& a = *first.arrays();
  const detail::MeshArrays& b = *second.arrays();
  EXPECT_TRUE(first.forest().keys == second.forest().keys);
  EXPECT_TRUE(a.geometry_nodes == b.geometry_nodes);
  EXPECT_EQ(a.materials, b.materials);
  const auto groups_of = [](const detail::MeshArrays& mesh) {
    std::vector<std::tuple<int, std::string, std::vector<LocalIndex>>> groups;
    for (const auto& [tag, name, faces] : mesh.boundary_groups)
      groups.emplace_back(tag, name, faces);
    for (const auto& [tag, name, members] : mesh.node_groups) {
      auto& numbers = std::get<2>(groups.emplace_back(tag, name, std::vector<LocalIndex>()));
      for (const auto [cell, entities] : members) numbers.insert(numbers.end(), {cell, entities});
    }
    return groups;
  };
  EXPECT_EQ(groups_of(a), groups_of(b));
  ASSERT_EQ(first.coarser() == nullptr, second.coarser() == nullptr);
  if (first.coarser()) expect_equal(*first.coarser(), *second.coarser());
}

template <int dim>
void expect_equal(const Mesh<dim>& first, const Mesh<dim>& second) {
  expect_equal(first.state(), second.state());
  EXPECT_EQ(first.notes(), second.notes());
  EXPECT_EQ(first.material_names(), second.material_names());
  EXPECT_EQ(first.material_tags(), second.material_tags());
  if (first.n_local_cells() > 0) {
    EXPECT_EQ(first.cell_id(0), second.cell_id(0));
  }
}

class CheckpointMeshes : public testing::CheckpointTest {
 protected:
  /// Loads the mesh and a field on the same ranks, and on one, which must save the very same.
  template <int dim>
  void expect_round_trip(const Mesh<dim>& mesh, int degree) {
    const FunctionSpace<dim> space(mesh, degree, 2);
    const Vector<double> u = testing::uneven_field(space);
    save_checkpoint(path, mesh, {{"u", space, u}});

    const Checkpoint checkpoint(path);
    const auto loaded = checkpoint.mesh<dim>();
    expect_equal(mesh, loaded);
    expect_equal(mesh, checkpoint.mesh(mesh));
    const FunctionSpace<dim> loaded_space(loaded, degree, 2);
    EXPECT_TRUE(loaded_space.index_map()->same_layout(*space.index_map()));
    Vector<double> v(space.index_map());
    checkpoint.load(mesh, {{"u", space, v}});
    EXPECT_TRUE(u.copy_to_host() == v.copy_to_host());

    on_root([&] { expect_same_on_one_rank<dim>(degree); });
  }

  template <int dim>
  void expect_same_on_one_rank(int degree) {
    const Checkpoint checkpoint(path, MPI_COMM_SELF);
    const auto mesh = checkpoint.mesh<dim>();
    const FunctionSpace<dim> space(mesh, degree, 2);
    Vector<double> u(space.index_map());
    const std::vector<CheckpointItem> items{{"u", space, u}};
    checkpoint.load(mesh, items);
    save_checkpoint(other_path, mesh, items);
    EXPECT_TRUE(objects_in(path) == objects_in(other_path));
    u.add(-1, testing::uneven_field(space));
    EXPECT_LT(u.max_norm(), 1e-9);
  }

  template <int dim>
  void climb_ladder() {
    int degree = 0;
    for (const std::string& name : testing::ladder_names(dim)) {
      SCOPED_TRACE(name);
      const auto mesh = testing::ladder_mesh<dim>(name);
      expect_round_trip(mesh, 1 + degree++ % 2);
      if (name != "twisted_ring") expect_round_trip(mesh, 7 - dim);
    }
  }

  template <int dim>
  void check_simplices() {
    auto mesh = testing::simplex_box<dim>(2);
    mesh.make_periodic("xmin", "xmax");
    for (int degree = 1; degree <= 4; ++degree) expect_round_trip(mesh, degree);
    mesh.refine(4 - dim);
    mesh.add_material("corner", is_near_origin<dim>);
    mesh.transform(bend<dim>, 2);
    expect_round_trip(mesh, 4);
  }

  /// With several levels, a group of each kind, and a curved shape.
  template <int dim>
  static Mesh<dim> refined_mesh() {
    auto mesh = Mesh<dim>::cube();
    mesh.transform(bend<dim>, 3);
    mesh.refine();
    mesh.add_material("corner", is_near_origin<dim>);
    mesh.refine();
    mesh.add_boundary_group("patch", is_near_origin<dim>);
    mesh.add_node_group("pins", is_near_origin<dim>);
    mesh.add_material("layer", [](const Point<dim>& x) { return x[1] < 0.3; });
    mesh.refine_where(is_near_origin<dim>);
    mesh.refine_where([](const Point<dim>& x) { return norm(x) < 0.25; });
    return mesh;
  }
};

TEST_F(CheckpointMeshes, LadderIn2D) { climb_ladder<2>(); }

TEST_F(CheckpointMeshes, LadderIn3D) { climb_ladder<3>(); }

TEST_F(CheckpointMeshes, Simplices) {
  check_simplices<2>();
  check_simplices<3>();
}

TEST_F(CheckpointMeshes, KeepTheGroupsAndCurvedCellsOfFiles) {
  for (const char* name : {"2d_v41_phys_point", "2d_v41_cell_two_groups", "2d_v41_interface",
                           "2d_v41_order2_curved", "2d_v41_negative_tag", "2d_v41_nogroups"}) {
    SCOPED_TRACE(name);
    auto mesh = Mesh<2>::read(data_file(std::string("gmsh/") + name + ".msh"));
    mesh.refine();
    expect_round_trip(mesh, 3);
  }
  expect_round_trip(Mesh<3>::read(data_file("gmsh/3d_v41_phys_curve.msh")), 3);
  expect_round_trip(Mesh<3>::read(data_file("orders/cylinder_order3.msh"), Simplices::keep), 3);
}

TEST_F(CheckpointMeshes, KeepAddedGroupsAndLocalRefinement) {
  expect_round_trip(refined_mesh<2>(), 3);
  expect_round_trip(refined_mesh<3>(), 3);
}

// A resumed run repeats bit for bit only if the ranks get the cells that they had.
TEST_F(CheckpointMeshes, ShareTheirCellsAsBeforeWhateverTheirPast) {
  auto mesh = Mesh<2>::box({0, 0}, {3, 1}, {3, 1});
  for (std::size_t round = 0; round < 24; ++round) {
    std::vector<Mark> marks;
    for (const detail::CellKey& key : mesh.state().forest().keys) {
      const bool is_chosen =
          detail::hash_in(detail::hash_in(round, key.tree), key.path + 1) % 3 == 0;
      marks.push_back(round % 12 < 7 && is_chosen ? Mark::refine
                      : round % 12 < 4            ? Mark::keep
                                                  : Mark::coarsen);
    }
    mesh.adapt(marks);
    save_checkpoint(path, mesh);
    EXPECT_TRUE(Checkpoint(path).mesh<2>().state().forest().keys == mesh.state().forest().keys);
  }
}

TEST_F(CheckpointMeshes, RefineFurtherWithTheirTransform) {
  auto mesh = refined_mesh<2>();
  save_checkpoint(path, mesh);
  const Checkpoint checkpoint(path);
  auto coarse = Mesh<2>::cube();
  coarse.transform(bend<2>, 3);
  mesh.refine();
  for (auto loaded : {checkpoint.mesh<2>(bend<2>), checkpoint.mesh(coarse)}) {
    loaded.refine();
    expect_equal(mesh, loaded);
  }

  auto without = checkpoint.mesh<2>();
  const auto expect_refusal = [](const std::function<void()>& change) {
    EXPECT_THAT(message_of<UsageError>(change),
                HasSubstr("pass that transform to Checkpoint::mesh"));
  };
  expect_refusal([&] { without.refine(); });
  expect_refusal([&] { without.refine_where(is_near_origin<2>); });
  expect_refusal([&] { without.adapt(std::vector(without.n_local_cells(), Mark::refine)); });
  expect_refusal([&] { without.transform(bend<2>); });
  EXPECT_THAT(
      message_of<InputError>([&] { checkpoint.mesh<2>([](const Point<2>& x) { return x; }); }),
      HasSubstr("does not give the saved shape"));
}

TEST_F(CheckpointMeshes, ABallNeedsNoTransform) {
  auto mesh = Mesh<3>::ball({1, 2, 3}, 0.5, 2);
  save_checkpoint(path, mesh);
  auto loaded = Checkpoint(path).mesh<3>();
  loaded.refine();
  mesh.refine();
  expect_equal(mesh, loaded);
  EXPECT_THAT(message_of<InputError>([&] { Checkpoint(path).mesh<3>(bend<3>); }),
              HasSubstr("had no transform"));

  mesh.transform(bend<3>);
  save_checkpoint(path, mesh);
  expect_equal(mesh, Checkpoint(path).mesh<3>(bend<3>));
}

TEST_F(CheckpointMeshes, TakeGroupsAndFindHingesWithoutTheirTransform) {
  auto mesh = Mesh<2>::read(data_file("hard_cases/hinge.msh"));
  mesh.transform([](const Point<2>& x) { return Point<2>{2 * x[0] + x[1], x[1] - 5}; });
  mesh.refine();
  save_checkpoint(path, mesh);
  auto loaded = Checkpoint(path).mesh<2>();
  const Point<2> corner = mesh.bounding_box().lower;
  for (Mesh<2>* one : {&mesh, &loaded})
    one->add_boundary_group("held", [&](const Point<2>& x) { return x[0] < corner[0] + 0.7; });
  expect_equal(mesh, loaded);

  const auto hinge_of = [](const Mesh<2>& one) {
    return find_free_motion(FunctionSpace<2>(one, 1, 2, dirichlet({"held"})), Motions::rigid)
        .value_or(FreeMotion<2>{});
  };
  EXPECT_TRUE(hinge_of(loaded).is_mechanism);
  EXPECT_EQ(norm(hinge_of(loaded).point - hinge_of(mesh).point), 0);
}

// Another version may sort the same cells otherwise.
TEST_F(CheckpointMeshes, KeepTheOrderOfTheirRoots) {
  const auto cells = [] { return detail::box_cells(2, {}, {3, 1, 0}, {3, 1, 1}); };
  const detail::RootArrangement backwards{{2, 1, 0}, {1, 3, 1, 3, 1, 3}};
  const auto roots = std::make_shared<const detail::RootSummary>(
      cells(), std::vector<detail::PeriodicPair>(), MPI_COMM_WORLD, &backwards);
  Mesh<2> mesh(std::make_shared<detail::MeshState>(
      detail::make_conforming_forest(roots, MPI_COMM_WORLD), detail::MeshMapping()));
  mesh.refine_where([](const Point<2>& x) { return x[0] < 1; });
  expect_round_trip(mesh, 3);

  Mesh<2> usual(detail::make_mesh_state(cells(), MPI_COMM_WORLD));
  const Checkpoint checkpoint(path);
  expect_equal(mesh, checkpoint.mesh(usual));
  EXPECT_THAT(message_of<InputError>([&] { checkpoint.load(usual, {}); }),
              HasSubstr("Take the mesh from Checkpoint::mesh"));
}

}  // namespace
}  // namespace sumac
