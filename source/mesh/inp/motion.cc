#include "mesh/inp/motion.h"

#include <fmt/format.h>

#include <cmath>

namespace sumac::detail::reader::inp {

namespace {

/// The numbers of a line, padded with zeros to `count`.
std::vector<double> read_numbers(const Deck& deck, Text line, std::size_t count, const char* what) {
  std::vector<double> numbers;
  for (const Text field : fields_of(line)) numbers.push_back(deck.real(field));
  if (numbers.size() > count)
    deck.fail(line, fmt::format("This line has too many numbers. Give {}: {}.", count, what));
  numbers.resize(count);
  return numbers;
}

Point<3> point_at(const std::vector<double>& numbers, int first) {
  return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

Point<3> direction_of(const Point<3>& vector, const Deck& deck, Text line) {
  if (norm(vector) < 1e-100)
    deck.fail(line, "The points in this line give no direction. Move them apart.");
  return vector / norm(vector);
}

void refuse_third_line(const Deck& deck, const Block& block) {
  if (block.lines.size() > 2)
    deck.fail(block.lines[2], "This keyword takes at most two data lines. Remove the others.");
}

}  // namespace

Point<3> from_cylindrical(const Point<3>& coordinates) {
  const auto [radius, degrees, height] = coordinates.entries;
  const double angle = std::fmod(degrees, 360) * M_PI / 180;
  // Exact right angles keep a box aligned with the axes.
  const bool is_right = std::fmod(degrees, 90) == 0;
  const auto exact = [&](double x) { return is_right ? std::round(x) : x; };
  return {radius * exact(std::cos(angle)), radius * exact(std::sin(angle)), height};
}

Motion read_placement(const Deck& deck, const Block& instance) {
  refuse_third_line(deck, instance);
  Motion motion;
  if (instance.lines.empty()) return motion;
  // A blank line, which the deck has dropped, is a translation by zero.
  const bool only_rotates = instance.lines.size() == 1 && fields_of(instance.lines[0]).size() == 7;
  if (!only_rotates)
    motion.origin = point_at(read_numbers(deck, instance.lines[0], 3, "the translation"), 0);
  if (!only_rotates && instance.lines.size() == 1) return motion;

  const Text line = instance.lines.back();
  if (fields_of(line).size() != 7)
    deck.fail(line, "A rotation takes 7 numbers. Give two points on its axis, and the angle.");
  const std::vector<double> numbers = read_numbers(deck, line, 7, "the rotation");
  if (numbers[6] == 0) return motion;
  const Point<3> center = point_at(numbers, 0);
  const Point<3> axis = direction_of(point_at(numbers, 3) - center, deck, line);
  const Point<3> turn = from_cylindrical({1, numbers[6], 0});
  // Rodrigues' formula.
  const auto rotated = [&](const Point<3>& x) {
    return turn[0] * x + turn[1] * cross(axis, x) + (1 - turn[0]) * dot(axis, x) * axis;
  };
  motion.origin = center + rotated(motion.origin - center);
  for (Point<3>& image : motion.axes.entries) image = rotated(image);
  return motion;
}

Motion read_system(const Deck& deck, const Block& system) {
  deck.allow(system, {});
  refuse_third_line(deck, system);
  Motion motion;
  if (system.lines.empty()) return motion;
  const Text first = system.lines.front(), last = system.lines.back();
  const auto numbers = read_numbers(deck, first, 6, "the origin, and a point on the x axis");
  motion.origin = point_at(numbers, 0);
  if (system.lines.size() == 1 && fields_of(first).size() <= 3) return motion;

  auto& [x, y, z] = motion.axes.entries;
  x = point_at(numbers, 3) - motion.origin;
  if (system.lines.size() == 1) x[2] = 0;
  x = direction_of(x, deck, first);
  if (system.lines.size() == 2) {
    const Point<3> in_plane = point_at(read_numbers(deck, last, 3, "a point in the xy plane"), 0);
    z = direction_of(cross(x, in_plane - motion.origin), deck, last);
  }
  y = cross(z, x);
  return motion;
}

}  // namespace sumac::detail::reader::inp
