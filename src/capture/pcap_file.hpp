#pragma once

#include <bit>
#include <cstdint>

#include "capture/capture_file.hpp"

namespace pping {

/// The classic format: draft-ietf-opsawg-pcap.
class PcapFile final : public CaptureFile {
public:
    static bool has_magic(std::uint32_t magic);

    PcapFile(Input& input, const Notify& notify);

    std::span<Frame> read(std::span<Frame> frames) override;

private:
    struct Record {
        std::uint32_t seconds;
        std::uint32_t fraction;
        std::uint32_t captured;
        std::uint32_t on_wire;
    };

    Record decode(ByteReader bytes) const;
    bool is_sound(const Record& record) const;
    bool load_next_record();

    Input& input_;
    const Notify& notify_;
    std::endian order_ = std::endian::big;
    std::uint32_t nanos_per_unit_ = 1000;
    std::uint32_t snap_length_ = 0;
    std::size_t header_size_ = 16;
    std::uint16_t minor_version_ = 0;
    LinkType link_ = 0;
};

}  // namespace pping
