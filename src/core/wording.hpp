// Numbers and texts for people to read.
#pragma once

#include <cstdint>
#include <string>

namespace dualgraph {

/// Such as "6,920,254".
std::string with_commas(std::uint64_t count);

/// Such as "42 s", "7 min" or "3.5 h".
std::string rough_duration(double seconds);

/// Such as "12.5 MB" or "2.845 GB".
std::string rough_bytes(double bytes);

/// Control characters become '?', so that a name cannot break a line or steer the terminal.
std::string on_one_line(std::string text);

}  // namespace dualgraph
