#include "capture/file_filter.hpp"

#include <fmt/core.h>

#include "packet/parser.hpp"

namespace pping {

FileFilter::FileFilter(std::string expression, Notify notify)
    : expression_(std::move(expression)), notify_(std::move(notify)) {}

bool FileFilter::accepts(const Frame& frame) {
    // libpcap knows only some of the forms that PPP and loopback headers take. They hold no
    // addresses to filter on, so such frames are filtered from their IP header on.
    const bool has_addresses = frame.link == link_type::ethernet ||
                               frame.link == link_type::linux_sll ||
                               frame.link == link_type::linux_sll2;
    const Bytes bytes = has_addresses ? frame.bytes : outer_ip_packet(frame);
    const BpfProgram& program = program_for(has_addresses ? frame.link : link_type::raw_ip);
    const bool accepted =
        !program.empty() && bpf_filter(program.data(), bytes.data(), frame.wire_length,
                                       static_cast<unsigned>(bytes.size())) != 0;
    accepted_any_ |= accepted;
    if (!accepted_any_) note_rejected(frame);
    return accepted;
}

void FileFilter::check_suited() const {
    if (compile_error_ && !compiled_any_) throw UsageError{*compile_error_};
}

std::optional<std::string> FileFilter::why_nothing_matched() const {
    if (accepted_any_ || programs_.empty()) return std::nullopt;
    const std::string text = fmt::format("the filter '{}' matched nothing", expression_);
    if (wrapping_.empty() || expression_.find(wrapping_) != std::string::npos) {
        return text + "; it sees only the outermost headers";
    }
    return fmt::format("{0}; the frames are tagged, so it needs '{1} and': -f '{1} and ({2})'",
                       text, wrapping_, expression_);
}

const BpfProgram& FileFilter::program_for(LinkType link) {
    const auto [entry, is_new] = programs_.try_emplace(link);
    if (is_new) {
        try {
            entry->second = compile_filter(link, expression_);
            compiled_any_ = true;
        } catch (const UsageError& error) {
            compile_error_ = error.what();
            notify_(fmt::format("warning: the filter cannot match packets of link type {}", link));
        }
    }
    return entry->second;
}

void FileFilter::note_rejected(const Frame& frame) {
    const auto header = ByteReader{frame.bytes}.peek<18>();
    if (frame.link != link_type::ethernet || !header) return;
    const unsigned type = header.u16<12>();
    const auto is_vlan = [](unsigned tag) {
        return tag == 0x8100 || tag == 0x88A8 || tag == 0x9100;
    };
    if (is_vlan(type)) {
        wrapping_ = is_vlan(header.u16<16>())    ? "vlan and vlan"
                    : header.u16<16>() == 0x8864 ? "vlan and pppoes"
                                                 : "vlan";
    }
    if (type == 0x8864) wrapping_ = "pppoes";
    if (type == 0x8847) wrapping_ = "mpls";
}

}  // namespace pping
