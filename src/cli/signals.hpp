#pragma once

namespace dualgraph::cli {

/// Sets what signals do to the program. For a job with a checkpoint, those that warn of an end only
/// ask it to stop.
void set_up_signals(bool has_checkpoint);

bool is_stop_asked();

}  // namespace dualgraph::cli
