#include "problem/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "text.h"

namespace sumac::cli {
namespace {

[[noreturn]] void refuse_twice(const Formula& later, const Formula& earlier, const char* where) {
  later.setting.refuse(fmt::format("It is also set on some of the same {} at {}. Remove one.",
                                   where, earlier.setting.origin));
}

template <int dim>
std::map<int, Formulas> lay_out_materials(const Problem& problem, const Mesh<dim>& mesh) {
  std::map<int, Formulas> materials;
  for (const int tag : mesh.material_tags()) materials.try_emplace(tag);
  for (const MaterialInput& input : problem.materials)
    for (const int tag : mesh.material_tags(resolve_group(input.section, input.section.name, mesh)))
      for (const auto& entry : input.data)
        if (const auto [at, is_new] = materials[tag].insert(entry); !is_new)
          refuse_twice(entry.second, at->second, "cells");
  const bool has_inertia = problem.eigen || problem.time;
  for (auto& [tag, data] : materials) {
    data.insert(problem.equation.begin(), problem.equation.end());
    if (problem.is_flow) data.try_emplace("density", Formula{1, {}});
    if (!problem.is_vector())
      for (const char* key : {"diffusivity", "capacity"}) data.try_emplace(key, Formula{1, {}});
    for (const auto& [key, is_needed] : {std::pair{"youngs_modulus", problem.is_elasticity},
                                         std::pair{"density", problem.is_elasticity && has_inertia},
                                         std::pair{"viscosity", problem.is_flow}})
      if (is_needed && data.count(key) == 0)
        problem.equation_section.refuse(
            fmt::format("The cells of material {} have no \"{}\". Add it.", tag, key));
  }
  return materials;
}

template <int dim>
bool has_faces_in(const Patch& patch, const std::vector<std::string>& groups,
                  const Mesh<dim>& mesh) {
  return mesh.n_faces(patch.where.except(groups)) < mesh.n_faces(patch.where);
}

/// Only patches of named groups can overlap, since `[boundary]` takes what those leave.
template <int dim>
void find_shared_faces(std::vector<Patch>& patches, const Mesh<dim>& mesh) {
  const auto is_named = [](const Patch& patch) { return !patch.input->section.name.empty(); };
  for (Patch& patch : patches) {
    if (!is_named(patch) || !patch.has_faces) continue;
    std::vector<std::string> others;
    for (const Patch& other : patches)
      if (&other != &patch && is_named(other)) others.push_back(other.name);
    patch.shares_faces = has_faces_in(patch, others, mesh);
  }
}

template <int dim>
void refuse_overlaps(const std::vector<Patch>& patches, const Mesh<dim>& mesh) {
  for (auto b = patches.begin(); b != patches.end(); ++b)
    for (auto a = patches.begin(); a != b; ++a) {
      if (a->input->is_dirichlet || b->input->is_dirichlet) continue;
      if (!a->shares_faces || !b->shares_faces || !has_faces_in(*a, {b->name}, mesh)) continue;
      const Setting& type = a->input->section.require("type");
      const Setting& other_type = b->input->section.require("type");
      if (lower_case(type.value) != lower_case(other_type.value))
        refuse_twice({0, other_type}, {0, type}, "faces");
      for (const auto& [key, formula] : b->input->data)
        if (a->input->data.count(key) > 0) refuse_twice(formula, a->input->data.at(key), "faces");
    }
}

/// An outflow condition has no keys to share out, so a face gets it from the first section alone.
void separate_outflows(std::vector<Patch>& patches) {
  std::vector<std::string> earlier;
  for (Patch& patch : patches) {
    if (!patch.input->is_outflow || !patch.shares_faces) continue;
    patch.where = patch.where.except(earlier);
    earlier.push_back(patch.name);
  }
}

/// Splits the faces that are in none of the `named` groups by the other groups.
template <int dim>
std::vector<Patch> remaining_patches(const BoundaryInput& input, const Mesh<dim>& mesh,
                                     std::vector<std::string> named) {
  std::vector<Patch> patches;
  const auto add = [&](const std::string& name, const BoundaryGroups& groups) {
    const BoundaryGroups where = groups.except(named);
    if (mesh.n_faces(where) > 0) patches.push_back({name, &input, where});
  };
  for (const std::string& name : mesh.boundary_names()) {
    add(name, {name});
    named.push_back(name);
  }
  add("(no group)", {});
  return patches;
}

}  // namespace

template <int mesh_dim>
Layout::Layout(const Problem& problem, const Mesh<mesh_dim>& mesh)
    : problem(problem),
      dim(mesh_dim),
      n_components(problem.is_vector() ? dim : 1),
      materials(lay_out_materials(problem, mesh)) {
  std::vector<std::string> named;
  for (const BoundaryInput& input : problem.boundaries)
    if (!input.section.name.empty())
      named.push_back(resolve_group(input.section, input.section.name, mesh));

  const std::vector<std::string> node_groups = mesh.node_group_names();
  const auto has_faces = [&](const std::string& group) {
    return std::count(node_groups.begin(), node_groups.end(), group) == 0;
  };
  std::vector<std::string> named_faces;
  std::copy_if(named.begin(), named.end(), std::back_inserter(named_faces), has_faces);

  const auto takes_the_rest = [](const BoundaryInput& input) { return input.section.name.empty(); };
  auto name = named.begin();
  for (const BoundaryInput& input : problem.boundaries) {
    if (takes_the_rest(input)) {
      for (const Patch& patch : remaining_patches(input, mesh, named)) patches.push_back(patch);
    } else {
      patches.push_back({*name, &input, {*name}, has_faces(*name)});
      ++name;
    }
    std::vector<int> held;
    for (int c = 0; c < n_components; ++c)
      if (input.is_dirichlet && !input.is_free[c]) held.push_back(c);
    if (held.empty()) continue;
    is_held = true;
    dirichlet = dirichlet + (takes_the_rest(input) ? dirichlet_except(named_faces, held)
                                                   : sumac::dirichlet({patches.back().name}, held));
  }
  find_shared_faces(patches, mesh);
  refuse_overlaps(patches, mesh);
  separate_outflows(patches);
  if (problem.is_flow &&
      std::none_of(problem.boundaries.begin(), problem.boundaries.end(), takes_the_rest))
    for (const Patch& patch : remaining_patches(BoundaryInput(), mesh, named))
      open_groups.push_back(patch.name);
}

template Layout::Layout(const Problem&, const Mesh<2>&);
template Layout::Layout(const Problem&, const Mesh<3>&);

}  // namespace sumac::cli
