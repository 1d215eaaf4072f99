#include "problem/ini.h"

#include <gmock/gmock.h>

#include "sumac/base/error.h"

namespace sumac::cli {
namespace {

Setting only_setting(const std::string& line) {
  return parse_ini("[mesh]\n" + line + "\n", "a.ini").at(0).options.at(0);
}

TEST(Ini, SplitsALineAtTheFirstSeparatorAndDropsItsComment) {
  for (const auto& [line, value] : std::vector<std::pair<const char*, const char*>>{
           {"key=1", "1"},
           {" \tKey :\t1 2 \r", "1 2"},
           {"key = x == 1 ? a : b", "x == 1 ? a : b"},
           {"key: a = b", "a = b"},
           {"key =", ""},
           {"key = # all of it", ""},
           {"key =#1", "#1"},
           {"key = a#1;2 # a comment", "a#1;2"},
           {"key = 1\t; a comment = 2", "1"},
           {"key\u00a0=\u00a01\u00a0# a comment", "1"},
           {"key = \"a # b\" ; a comment", "a # b"},
           {"key = \"a\", \"b\" # a comment", "\"a\", \"b\""}}) {
    const Setting setting = only_setting(line);
    EXPECT_EQ(setting.key, "key") << line;
    EXPECT_EQ(setting.value, value) << line;
    EXPECT_EQ(setting.origin, "a.ini:2") << line;
  }
}

TEST(Ini, KeepsAllOfALongLine) {
  const std::string value(60000, 'x');
  EXPECT_EQ(only_setting("key = " + value).value, value);
}

TEST(Ini, RefusesALineWithoutAKeyOrASeparator) {
  for (const char* line : {"key", "= 1", " : 1", "key # = 1", "key ; a: b"})
    EXPECT_THAT(
        [&] { only_setting(line); },
        testing::ThrowsMessage<InputError>(testing::HasSubstr("a.ini:2: Expected \"key = value\"")))
        << line;
}

}  // namespace
}  // namespace sumac::cli
