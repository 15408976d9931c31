#include <gtest/gtest.h>

#include <memory>
#include <thread>

#include "base/pool.hpp"
#include "base/spsc_queue.hpp"

namespace pping {
namespace {

using Token = std::shared_ptr<int>;  // its use count says how many copies are alive

TEST(Pool, ConstructsAndDestroysEachObjectOnce) {
    const Token token = std::make_shared<int>();
    {
        Pool<Token> pool{3};
        const Handle first = pool.create(token);
        pool.create(token);
        pool.create(token);
        EXPECT_EQ(pool.create(token), Handle::none);
        EXPECT_EQ(token.use_count(), 4);
        pool.destroy(first);
        EXPECT_EQ(token.use_count(), 3);
        EXPECT_EQ(pool.create(token), first);
        pool.destroy(first);
    }
    EXPECT_EQ(token.use_count(), 1);
}

TEST(Pool, KeepsAddressesAndAlignmentAcrossSlabs) {
    struct alignas(64) Large {
        std::array<std::size_t, 40> words;
    };
    Pool<Large> pool{20'000};
    std::vector<std::pair<Handle, Large*>> made;
    while (!pool.full()) {
        const Handle handle = pool.create();
        pool[handle].words.fill(made.size());
        made.emplace_back(handle, &pool[handle]);
    }
    for (std::size_t i = 0; i < made.size(); ++i) {
        ASSERT_EQ(&pool[made[i].first], made[i].second);
        ASSERT_EQ(reinterpret_cast<std::uintptr_t>(made[i].second) % 64, 0U);
        ASSERT_TRUE(made[i].second->words.front() == i && made[i].second->words.back() == i);
    }
}

TEST(SpscQueue, IsBoundedAndEndsEachItemsLife) {
    const Token token = std::make_shared<int>();
    {
        SpscQueue<Token> queue{4};
        for (int i = 0; i < 4; ++i) EXPECT_TRUE(queue.try_push(token));
        EXPECT_FALSE(queue.try_push(token));
        EXPECT_EQ(queue.consume([](std::span<Token>) {}, 3), 3U);
        EXPECT_EQ(token.use_count(), 2);
        EXPECT_TRUE(queue.try_push(token));
    }
    EXPECT_EQ(token.use_count(), 1);
}

TEST(SpscQueue, CarriesEveryItemInOrderBetweenThreads) {
    constexpr int count = 200'000;
    SpscQueue<int> queue{1024};
    const std::jthread producer{[&] {
        for (int i = 0; i < count; ++i) {
            while (!queue.try_push(i)) std::this_thread::yield();
        }
    }};
    int expected = 0;
    int out_of_order = 0;
    while (expected < count) {
        const auto take = [&](std::span<int> items) {
            for (const int item : items) out_of_order += item == expected++ ? 0 : 1;
        };
        if (queue.consume(take) == 0) std::this_thread::yield();
    }
    EXPECT_EQ(out_of_order, 0);
}

}  // namespace
}  // namespace pping
