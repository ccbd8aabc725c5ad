#include "system/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "dualgraph/error.hpp"
#include "system/process_mark.hpp"

namespace dualgraph {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_errno() {
  throw Error(std::generic_category().message(errno));
}

void check_code(const std::error_code& error) {
  if (error) {
    throw Error(error.message());
  }
}

/// Unlike fs::canonical, this follows a link whose target does not exist yet.
fs::path follow_links(fs::path file) {
  std::error_code error;
  while (fs::is_symlink(file, error)) {
    file = file.parent_path() / fs::read_symlink(file);
  }
  return file;
}

/// It holds a hash of the target's name, since that name may already be as long as a name can be.
std::string temporary_stem(const fs::path& target) {
  return fmt::format("dualgraph-{:016x}-", hash_value(target.filename()));
}

std::string temporary_name(const fs::path& target) {
  return fmt::format("{}{}-{:08x}.part", temporary_stem(target), own_process_mark(),
                     std::random_device()());
}

}  // namespace

fs::path resolve_output(const fs::path& file, const std::vector<fs::path>& inputs) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (status.type() != fs::file_type::not_found) {
    check_code(error);  // which also rules out a loop of links
    if (!is_regular_file(status)) {
      throw Error(is_directory(status) ? "it is a directory" : "it is not a regular file");
    }
    for (const fs::path& input : inputs) {
      if (fs::equivalent(file, input, error)) {
        throw Error("it is an input of this job");
      }
    }
    if (access(file.c_str(), W_OK) != 0) {
      throw_errno();
    }
  }
  const fs::path target = follow_links(file);
  if (!target.has_filename()) {
    throw Error("it has no file name");
  }
  if (!fs::is_directory(fs::absolute(target).parent_path(), error)) {
    throw Error(fmt::format("there is no directory {}", target.parent_path().string()));
  }
  return fs::absolute(target);
}

Descriptor::Descriptor(const fs::path& file, int flags)
    : number_(open(file.c_str(), flags | O_CLOEXEC, 0666)) {
  if (number_ < 0) {
    throw_errno();
  }
}

Descriptor::~Descriptor() {
  close(number_);
}

void Descriptor::sync() const {
  // EINVAL comes from file systems that have nothing to sync.
  if (fsync(number_) != 0 && errno != EINVAL) {
    throw_errno();
  }
}

void sync_folder(const fs::path& folder) {
  if (access(folder.c_str(), R_OK) == 0) {
    Descriptor(folder, O_RDONLY | O_DIRECTORY).sync();
  } else {
    sync();  // A folder that we may only write to cannot be opened.
  }
}

PendingFile::PendingFile(fs::path target)
    : target_(std::move(target)),
      path_(target_.parent_path() / temporary_name(target_)),
      removal_(path_),
      descriptor_(path_, O_RDWR | O_CREAT | O_EXCL) {}

PendingFile::~PendingFile() {
  if (!is_committed_) {
    unlink(path_.c_str());
  }
}

std::optional<std::string> lack_of_room(const fs::path& folder, std::uint64_t bytes) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) {
    return fmt::format("it needs {} bytes, but the file size limit (ulimit -f) is {}", bytes,
                       limit.rlim_cur);
  }
  // Some network file systems report a capacity of 0.
  std::error_code unknown;
  const fs::space_info disk = fs::space(folder, unknown);
  if (!unknown && disk.capacity > 0 && bytes > disk.available) {
    return fmt::format("no space left on the disk: it needs {} bytes, and {} are free", bytes,
                       disk.available);
  }
  return std::nullopt;
}

void PendingFile::require_room(std::uint64_t bytes) const {
  if (const std::optional<std::string> reason = lack_of_room(path_.parent_path(), bytes)) {
    throw Error(*reason);
  }
}

void PendingFile::reserve(std::uint64_t bytes) const {
  // Not posix_fallocate, which writes to every block where the file system lacks this call.
  while (fallocate(descriptor_.get(), 0, 0, static_cast<off_t>(bytes)) != 0) {
    if (errno == EOPNOTSUPP || errno == ENOSYS) {
      return;
    }
    if (errno != EINTR) {
      throw_errno();
    }
  }
}

void PendingFile::commit() {
  std::error_code error;
  if (const fs::file_status replaced = fs::status(target_, error); is_regular_file(replaced)) {
    fs::permissions(path_, replaced.permissions(), error);  // not every file system has them
  }
  fs::rename(path_, target_, error);
  check_code(error);
  is_committed_ = true;
}

void remove_abandoned_files(const fs::path& target, std::string_view killed) {
  const std::string stem = temporary_stem(target);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(target.parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(stem) || !name.ends_with(".part")) {
      continue;
    }
    const std::string mark = name.substr(stem.size(), name.find('-', stem.size()) - stem.size());
    if (mark == killed || state_of_process(mark) == ProcessState::ended) {
      fs::remove(entry.path(), ignored);
    }
  }
}

}  // namespace dualgraph
