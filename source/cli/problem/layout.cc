#include "problem/layout.h"

#include <fmt/core.h>

#include <set>

#include "sumac/base/mpi.h"
#include "text.h"

namespace sumac::cli {
namespace {

[[noreturn]] void refuse_twice(const Formula& later, const Formula& earlier, const char* where) {
  later.setting.refuse(fmt::format("It is also set on some of the same {} at {}. Remove one.",
                                   where, earlier.setting.origin));
}

std::map<int, Formulas> lay_out_materials(const Problem& problem,
                                          const detail::RootSummary& roots) {
  std::map<int, Formulas> materials;
  for (const int tag : roots.material_labels) materials.try_emplace(tag);
  for (const MaterialInput& input : problem.materials) {
    std::set<int> tags;
    const std::string name = resolve_group(input.section, input.section.name, roots.materials);
    for (const detail::Group* group : detail::find_groups(roots.materials, name, "material"))
      tags.insert(group->labels.begin(), group->labels.end());
    for (const int tag : tags)
      for (const auto& entry : input.data)
        if (const auto [at, is_new] = materials[tag].insert(entry); !is_new)
          refuse_twice(entry.second, at->second, "cells");
  }
  for (auto& [tag, data] : materials) {
    data.insert(problem.equation.begin(), problem.equation.end());
    if (!problem.is_elasticity) data.try_emplace("diffusivity", Formula{1, {}});
    for (const auto& [key, is_needed] :
         {std::pair{"youngs_modulus", true}, std::pair{"density", problem.eigen.has_value()}})
      if (problem.is_elasticity && is_needed && data.count(key) == 0)
        problem.equation_section.refuse(
            fmt::format("The cells of material {} have no \"{}\". Add it.", tag, key));
  }
  return materials;
}

std::vector<LocalIndex> intersection(const std::vector<LocalIndex>& a,
                                     const std::vector<LocalIndex>& b) {
  std::vector<LocalIndex> both;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  return both;
}

void refuse_overlaps(const std::vector<Patch>& patches, MPI_Comm comm) {
  for (auto b = patches.begin(); b != patches.end(); ++b)
    for (auto a = patches.begin(); a != b; ++a) {
      if (a->input->is_dirichlet || b->input->is_dirichlet) continue;
      if (mpi::max(comm, intersection(a->faces, b->faces).size()) == 0) continue;
      const Setting& type = a->input->section.require("type");
      const Setting& other_type = b->input->section.require("type");
      if (lower_case(type.value) != lower_case(other_type.value))
        refuse_twice({0, other_type}, {0, type}, "faces");
      for (const auto& [key, formula] : b->input->data)
        if (a->input->data.count(key) > 0) refuse_twice(formula, a->input->data.at(key), "faces");
    }
}

/// Splits the faces that are in none of the `named` groups by the other groups.
std::vector<Patch> remaining_patches(const BoundaryInput& input, const detail::MeshArrays& mesh,
                                     std::vector<std::string> named, MPI_Comm comm) {
  std::vector<Patch> patches;
  const auto add = [&](const std::string& name, const std::vector<std::string>& groups) {
    Patch patch{name, &input, groups, named, {}};
    patch.faces = patch.faces_on(mesh);
    if (mpi::max(comm, patch.faces.size()) > 0) patches.push_back(patch);
  };
  for (const std::string& name : detail::names_of(mesh.boundary_groups)) {
    add(name, {name});
    named.push_back(name);
  }
  add("(no group)", {});
  return patches;
}

}  // namespace

std::vector<LocalIndex> Patch::faces_on(const detail::MeshArrays& mesh) const {
  return mesh.faces_in(groups, excluded);
}

Layout::Layout(const Problem& problem, const detail::MeshState& mesh)
    : problem(problem),
      dim(mesh.forest().dimension),
      n_components(problem.is_elasticity ? dim : 1),
      materials(lay_out_materials(problem, *mesh.forest().roots)) {
  const detail::MeshArrays& arrays = *mesh.arrays();
  MPI_Comm comm = mesh.forest().comm;
  std::vector<std::string> named;
  for (const BoundaryInput& input : problem.boundaries)
    if (!input.section.name.empty())
      named.push_back(
          resolve_group(input.section, input.section.name, mesh.forest().roots->boundaries));

  auto name = named.begin();
  for (const BoundaryInput& input : problem.boundaries) {
    Dirichlet::Part part{named, {}, true};
    if (input.section.name.empty()) {
      for (const Patch& patch : remaining_patches(input, arrays, named, comm))
        patches.push_back(patch);
    } else {
      part = {{*name++}, {}, false};
      patches.push_back({part.groups[0], &input, part.groups, {}, arrays.faces_in(part.groups)});
    }
    for (int c = 0; c < n_components; ++c)
      if (!input.is_free[c]) part.components.push_back(c);
    if (input.is_dirichlet && !part.components.empty()) dirichlet.parts.push_back(part);
  }
  refuse_overlaps(patches, comm);
}

}  // namespace sumac::cli
