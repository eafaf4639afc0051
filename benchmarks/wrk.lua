-- Ends wrk's output with its totals as one line of JSON.
function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format('{"replies": %d, "microseconds": %d, "errors": %d}',
    summary.requests, summary.duration, failed))
end
