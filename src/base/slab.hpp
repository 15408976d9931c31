#pragma once

#include <cstddef>
#include <memory>

namespace pping {

/// A block of raw memory with the size and alignment of one huge page.
class Slab {
public:
    static constexpr std::size_t size = std::size_t{2} << 20;

    /// Huge pages spare a large table most of its TLB misses and page faults.
    enum class Pages { small, huge };

    explicit Slab(Pages pages);

    /// Null if the system had no memory.
    std::byte* data() const { return memory_.get(); }

private:
    struct Unmap {
        void operator()(std::byte* memory) const;
    };
    std::unique_ptr<std::byte, Unmap> memory_;
};

}  // namespace pping
