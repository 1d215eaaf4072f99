// The sections that say what to solve.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "problem/reader.h"
#include "text.h"

namespace sumac::cli {

void Reader::mesh() const {
  const Section given = section("mesh");
  MeshInput& mesh = problem_.mesh;
  const Keys common{"refinements", "simplices"};
  given.allow(Keys{"file", "shape"} + common + Keys{"lower", "upper", "cells"});
  values_.read(given, "refinements", mesh.refinements, 0, 29);
  mesh.simplices = Simplices(choose(given, "simplices", {"split", "keep"}));
  const Setting* shape = given.find("shape");
  mesh.source = shape ? *shape : given.require("file");
  if (!shape) return given.allow(Keys{"file"} + common);
  if (given.find("file")) shape->refuse("Give either a file or a shape.");

  const int choice = choose(*shape, {"square", "cube", "disk", "ball"});
  mesh.dim = 2 + choice % 2;
  mesh.shape = choice < 2 ? MeshInput::box : MeshInput::ball;
  if (mesh.shape == MeshInput::ball) return given.allow(Keys{"shape"} + common);
  for (const auto& [key, list] :
       {std::pair{"lower", &mesh.lower}, {"upper", &mesh.upper}, {"cells", &mesh.cells}})
    if (const Setting* setting = given.find(key))
      list->emplace(values_.numbers(*setting)).require_size(mesh.dim);
  if (mesh.cells)
    for (const double n : mesh.cells->values)
      if (n != std::floor(n) || n < 1 || n > 1e9)
        mesh.cells->setting.refuse("Give whole numbers from 1 to 1e9.");
}

void Reader::element(const std::vector<int>& degrees) const {
  const Section& given = problem_.element_section = section("element");
  given.allow({"degree"});
  values_.read(given, "degree", problem_.degree, 1, 8);
  if (std::find(degrees.begin(), degrees.end(), problem_.degree) == degrees.end())
    given.require("degree").refuse(
        fmt::format("This build has only the degrees {}.", fmt::join(degrees, ", ")));
}

void Reader::equation() const {
  const Section& given = problem_.equation_section = section("equation");
  if (!given.find("type") && !given.options.empty())
    given.refuse("Add \"type = diffusion\", or the type elasticity, stokes or navier-stokes.");
  const Keys types{"diffusion", "elasticity", "stokes", "navier-stokes"};
  const std::string& type = types[choose(given.require("type"), types)];
  problem_.is_elasticity = type == "elasticity";
  problem_.has_convection = type == "navier-stokes";
  problem_.is_flow = type == "stokes" || problem_.has_convection;
  const Keys keys = problem_.is_elasticity
                        ? Keys{"youngs_modulus", "poisson_ratio", "density"} + each("source")
                    : problem_.is_flow ? Keys{"viscosity", "density"} + each("source")
                                       : Keys{"diffusivity", "reaction", "source", "capacity"};
  given.allow(keys +
              (problem_.is_elasticity ? Keys{"type", "plane", "formulation"} : Keys{"type"}));
  problem_.is_plane_stress = choose(given, "plane", {"strain", "stress"}) == 1;
  formulation();
  problem_.equation = material_data(given, keys);
  for (const Section& material : sections_) {
    if (material.kind != "material") continue;
    material.allow(keys);
    problem_.materials.push_back({material, material_data(material, keys)});
  }
}

void Reader::formulation() const {
  const Section& given = problem_.equation_section;
  const bool is_mixed = choose(given, "formulation", {"displacement", "mixed"}) == 1;
  problem_.has_pressure = problem_.is_flow || is_mixed;
  if (problem_.has_pressure && (problem_.degree < 2 || problem_.degree > 4))
    problem_.element_section.require("degree").refuse(
        fmt::format("The {} takes a degree from 2 to 4, as the pressure's is one lower.",
                    is_mixed ? "displacement of the mixed formulation" : "velocity"));
  if (problem_.is_flow && has("eigen"))
    section("eigen").refuse(
        "A flow has no eigenproblem here, as the solver needs a positive definite matrix, and the "
        "pressure makes it indefinite.");
  for (const char* kind : {"time", "eigen"})
    if (is_mixed && has(kind))
      given.require("formulation")
          .refuse(fmt::format("It is for static problems. [{}] needs a mass for each unknown, and "
                              "the pressure has none. Remove this key, and take degree = 3 or more "
                              "against locking.",
                              kind));
}

void Reader::boundaries() const {
  const Keys types = problem_.is_vector() ? Keys{"dirichlet", "traction", "pressure", "periodic"} +
                                                (problem_.is_flow ? Keys{"outflow"} : Keys{})
                                          : Keys{"dirichlet", "neumann", "robin", "periodic"};
  for (const Section& given : sections_) {
    if (given.kind != "boundary") continue;
    given.allow(each("value") + Keys{"type", "coefficient", "partner"} +
                (problem_.is_vector() ? Keys{"value"} : Keys{}));
    const std::string& type = types[choose(given.require("type"), types)];
    if (type == "periodic") {
      if (given.name.empty()) given.refuse("Name the periodic group, as in [boundary.left].");
      given.allow({"type", "partner"});
      given.require("partner");
      problem_.mesh.periodic_sides.push_back(given);
      continue;
    }
    BoundaryInput boundary{given, type == "dirichlet", type == "pressure", type == "outflow", {},
                           {}};
    Keys keys = type == "robin"        ? Keys{"value", "coefficient"}
                : boundary.is_pressure ? Keys{"value"}
                : boundary.is_outflow  ? Keys{}
                                       : each("value");
    given.allow(keys + Keys{"type"});
    for (int c = 0; c < 3 && problem_.is_vector() && boundary.is_dirichlet; ++c) {
      const Setting* value = given.find(keys[c]);
      boundary.is_free[c] = value && lower_case(value->value) == "free";
      if (boundary.is_free[c]) keys[c].clear();
    }
    boundary.data = values_.formulas(given, keys, variables(!boundary.is_dirichlet));
    problem_.boundaries.push_back(boundary);
  }
}

Formulas Reader::material_data(const Section& given, const Keys& keys) const {
  Formulas data = values_.formulas(given, keys, variables(true));
  for (const auto& [key, formula] : data)
    if ((key == "capacity" || key == "density") &&
        (formula.expression.uses(variable_t) || formula.expression.uses(variable_u)))
      formula.setting.refuse("It may depend on x, y and z only.");
  return data;
}

}  // namespace sumac::cli
