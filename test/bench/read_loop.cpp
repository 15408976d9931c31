// The least that a program built on libpcap can do with a file: look at each packet once.

#include <pcap/pcap.h>

#include <array>
#include <cstdio>

int main(int argc, char** argv) {
    std::array<char, PCAP_ERRBUF_SIZE> error{};
    pcap_t* file = argc == 2 ? pcap_open_offline(argv[1], error.data()) : nullptr;
    if (!file) return 1;
    u_char seen = 0;
    const auto look = [](u_char* user, const pcap_pkthdr* header, const u_char* bytes) {
        *user ^= bytes[header->caplen - 1];
    };
    const int status = pcap_loop(file, -1, look, &seen);
    pcap_close(file);
    std::printf("%d\n", seen);
    return status == 0 ? 0 : 1;
}
