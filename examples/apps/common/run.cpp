#include "run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <grothkit/core/timer_sinks.hpp>
#include <grothkit/io/output_file.hpp>
#include <grothkit/io/trace.hpp>
#include <optional>
#include <system_error>

#include "progress.hpp"

namespace apps {
namespace {

/// A log is appended to and not replaced, but that would spoil another kind of file just as well.
std::FILE* open_log(const std::string& path) {
  std::error_code ignored;
  if (replace_rule != grothkit::Replace::anything && !descriptor_of(path)) {
    if (std::filesystem::is_block_file(path, ignored))
      throw grothkit::ProtectedFileError(grothkit::printable(path), "a disk's data");
    if (std::filesystem::is_regular_file(path, ignored))
      grothkit::require_own_kind(path, grothkit::OutputKind::timing_log);
  }
  if (std::FILE* const file = std::fopen(path.c_str(), "ae")) return file;
  const std::string cause = std::generic_category().message(errno);
  throw grothkit::InputError(fmt::format("{}: cannot write it: {}", grothkit::printable(path), cause));
}

}  // namespace

struct Run::State {
  struct CloseFile {
    void operator()(std::FILE* file) const { (void)std::fclose(file); }
  };

  std::optional<grothkit::TableSink> table;
  std::unique_ptr<std::FILE, CloseFile> log_file;
  std::optional<grothkit::LineSink> log;
  std::optional<grothkit::OutputFile> trace_file;
  grothkit::TraceSink trace;
  std::optional<Progress> progress;
  std::unique_ptr<grothkit::Timeline> timeline;

  void print(std::FILE* stream, const std::string& line) {
    if (progress) return progress->print(stream, line + '\n');
    const std::string text = line + '\n';  // a log that cannot be written must not end a service
    (void)std::fwrite(text.data(), 1, text.size(), stream);
    (void)std::fflush(stream);
  }
};

Run::Run(const TimingArguments& arguments) : state_(std::make_unique<State>()) {
  State& state = *state_;
  if (arguments.table) state.table.emplace();
  if (!arguments.trace.empty()) state.trace_file.emplace(arguments.trace, grothkit::OutputKind::trace, replace_rule);
  if (arguments.log == "-") {
    state.log.emplace(stderr);
  } else if (!arguments.log.empty()) {
    state.log_file.reset(open_log(arguments.log));
    state.log.emplace(state.log_file.get());
  }
  if (arguments.progress && ::isatty(STDERR_FILENO) != 0 && arguments.log != "-") state.progress.emplace();
  if (!arguments.always && !state.table && !state.trace_file && !state.log && !state.progress) return;

  state.timeline = std::make_unique<grothkit::Timeline>();
  grothkit::Timeline& timeline = *state.timeline;
  if (state.table) timeline.attach(*state.table);
  if (state.trace_file) timeline.attach(state.trace);
  if (state.log) timeline.attach(*state.log);
  if (state.progress) timeline.attach(*state.progress);
}

Run::~Run() = default;

grothkit::Timeline* Run::timeline() { return state_->timeline.get(); }

void Run::announce(const std::string& stage) {
  if (std::optional<Progress>& progress = state_->progress) progress->announce(stage);
}

void Run::advance(std::size_t done, std::size_t all) {
  if (std::optional<Progress>& progress = state_->progress) progress->advance(done, all);
}

void Run::note(const std::string& line) { state_->print(stderr, line); }
void Run::result(const std::string& line) { state_->print(stdout, line); }

void Run::finish() {
  State& state = *state_;
  if (!state.timeline) return;
  const auto wall = state.timeline->elapsed();
  state.progress.reset();
  if (state.table) (void)std::fputs(state.table->table(wall).c_str(), stderr);
  if (state.timeline->failures() != 0) note(fmt::format("warning: {} timings were lost", state.timeline->failures()));
  if (state.trace_file) {
    try {
      state.trace_file->write(state.trace.json());
      state.trace_file->commit();
    } catch (const grothkit::Error& error) {  // the results are in place by now, so the command has succeeded
      note(fmt::format("warning: the trace was lost: {}", error.what()));
    }
  }
}

}  // namespace apps
