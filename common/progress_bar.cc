#include "common/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "common/text.h"

namespace akin {
namespace {

constexpr int kBarCells = 24;
constexpr char kClearLine[] = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar(std::string label, int64_t total, int64_t done)
    : label_(std::move(label)),
      done_at_start_(done),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      total_(total),
      done_(done) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputs(kClearLine, stderr);
}

void ProgressBar::Advance(int64_t steps) {
  const absl::MutexLock lock(&mutex_);
  done_ += steps;
  if (Clock::now() - drawn_ >= std::chrono::milliseconds(on_terminal_ ? 100 : 30'000)) Draw();
}

void ProgressBar::Hide() {
  const absl::MutexLock lock(&mutex_);
  is_hidden_ = true;
}

void ProgressBar::AddToTotal(int64_t steps) {
  const absl::MutexLock lock(&mutex_);
  total_ += steps;
}

void ProgressBar::Print(absl::string_view line) {
  const absl::MutexLock lock(&mutex_);
  absl::FPrintF(stderr, "%s%s\n", on_terminal_ ? kClearLine : "", Printable(line));
  if (on_terminal_) Draw();
}

void ProgressBar::Draw() {
  if (is_hidden_) return;
  drawn_ = Clock::now();
  std::string text = absl::StrFormat("%d/%d", done_, total_);
  if (done_ > done_at_start_) {
    const double elapsed_seconds = std::chrono::duration<double>(drawn_ - started_).count();
    const double left_seconds = elapsed_seconds * (total_ - done_) / (done_ - done_at_start_);
    text += ", " + FormatDuration(left_seconds) + " left";
  }
  if (!on_terminal_) {
    absl::FPrintF(stderr, "%s: %s\n", label_, text);
    return;
  }
  const int64_t filled =
      std::min<int64_t>(kBarCells * done_ / std::max<int64_t>(total_, 1), kBarCells);
  absl::FPrintF(stderr, "%s%s [%s%s] %s", kClearLine, label_, std::string(filled, '#'),
                std::string(kBarCells - filled, '.'), text);
}

}  // namespace akin
