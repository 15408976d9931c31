#include "base/escape.hpp"

#include <gtest/gtest.h>

namespace pping {
namespace {

TEST(Escape, OnlyPrintableUtf8Passes) {
    EXPECT_EQ(printable("a é € 😀"), "a é € 😀");
    EXPECT_EQ(printable(std::string{"\0\t\n\x1b\x7f", 5}), "?????");
    // A C1 control, a line separator, an overlong form, a surrogate, too high, cut short, stray.
    for (const std::string bad : {"\xc2\x9b", "\xe2\x80\xa8", "\xc0\xaf", "\xed\xa0\x80",
                                  "\xf4\x90\x80\x80", "\xe2\x82", "\x80\xff"}) {
        EXPECT_EQ(printable("a" + bad), "a" + std::string(bad.size(), '?'));
    }
}

TEST(Escape, EachPlaceHasItsOwnQuoting) {
    EXPECT_EQ(as_word("a b\n"), "a_b?");
    EXPECT_EQ(as_json("\"\\</\n"), R"("\"\\\u003c/?")");
    EXPECT_EQ(as_csv("eth-0"), "eth-0");
    EXPECT_EQ(as_csv(""), "");
    EXPECT_EQ(as_csv("a,\"b"), R"("a,""b")");
    EXPECT_EQ(as_csv(" =1+1"), "' =1+1");
    EXPECT_EQ(as_shell_word("/tmp/a-1.pcap"), "/tmp/a-1.pcap");
    EXPECT_EQ(as_shell_word("it's $x"), R"('it'\''s $x')");
}

}  // namespace
}  // namespace pping
