#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace sumac::testing {

/// The path of a file in tests/data, or in the folder that SUMAC_TEST_DATA names.
std::string data_file(const std::string& name);

/// The message of the `Expected` that `action` throws. The test fails if there is none.
template <class Expected, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  ADD_FAILURE() << "Nothing was thrown.";
  return {};
}

}  // namespace sumac::testing
