#include "base/slab.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace pping {

Slab::Slab(Pages pages) {
    // mmap aligns to small pages only, so map twice the size and give back both ends.
    void* mapped =
        ::mmap(nullptr, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return;
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapped) % size;
    std::byte* start = static_cast<std::byte*>(mapped) + lead;
    if (lead > 0) ::munmap(mapped, lead);
    ::munmap(start + size, size - lead);
    ::madvise(start, size, pages == Pages::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    memory_.reset(start);
}

void Slab::Unmap::operator()(std::byte* memory) const { ::munmap(memory, size); }

}  // namespace pping
