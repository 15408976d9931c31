#include "app/run/ring_pace.hpp"

#include <gtest/gtest.h>

namespace pping::testing {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// In milliseconds, after a round in which so many frames each took 200 bytes of the ring.
double rest_after(std::size_t ring, int frames, Duration round) {
    RingPace pace{ring, 1h};
    for (int i = 0; i < frames; ++i) pace.note_frame(104);
    return to_seconds(pace.rest(1h + round)) * 1e3;
}

TEST(RingPace, AQuietLinkIsReadAtOnce) {
    EXPECT_EQ(rest_after(32 * mebibyte, 0, 100ms), 0);
    EXPECT_EQ(rest_after(32 * mebibyte, 600, 40ms), 0);
}

TEST(RingPace, ABusyLinkGathersFor80MillisecondsAtMost) {
    EXPECT_DOUBLE_EQ(rest_after(32 * mebibyte, 1300, 8ms), 80);
    EXPECT_DOUBLE_EQ(rest_after(1024 * mebibyte, 1300, 8ms), 80);
}

TEST(RingPace, ASmallRingKeepsRoomForTwoMillionPacketsASecond) {
    EXPECT_NEAR(rest_after(4 * mebibyte, 1300, 8ms), 10.5, 0.1);
}

TEST(RingPace, AFastLinkKeepsRoomForEightTimesItsRate) {
    EXPECT_NEAR(rest_after(32 * mebibyte, 10'000, 10ms), 21, 0.1);
    EXPECT_LT(rest_after(32 * mebibyte, 10'000, 0ms), 0.1);
}

TEST(RingPace, OnlyTheLatestRoundCounts) {
    RingPace pace{32 * mebibyte, 0s};
    for (int i = 0; i < 1300; ++i) pace.note_frame(104);
    EXPECT_EQ(pace.rest(8ms), 80ms);
    EXPECT_EQ(pace.rest(88ms), 0ms);
}

}  // namespace
}  // namespace pping::testing
