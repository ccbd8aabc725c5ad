#pragma once

namespace dualgraph {

/// Removes the file if SIGINT, SIGTERM or SIGHUP ends the process. A signal that the program
/// handles or ignores itself is left alone. `path` must stay valid until keep_on_signal(path).
void remove_on_signal(const char* path);
void keep_on_signal(const char* path);

}  // namespace dualgraph
