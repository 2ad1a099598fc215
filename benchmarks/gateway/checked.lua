-- For wrk: each request has 32 bytes of its own, and each response must bring back some that are due.
local threads, due, sent = {}, {}, 0
wrong = 0

function setup(thread) table.insert(threads, thread) end

function request()
  sent = sent + 1
  local text = string.format("%032d", sent)
  due[text] = true
  return wrk.format("GET", "/echo/" .. text)
end

function response(status, _, body)
  if status == 200 and due[body] then due[body] = nil else wrong = wrong + 1 end
end

function done(summary, latency)
  local failures = 0
  for _, count in pairs(summary.errors) do failures = failures + count end
  for _, thread in ipairs(threads) do failures = failures + thread:get("wrong") end
  if failures > 0 or summary.requests == 0 then
    io.stderr:write(string.format("%d errors in %d requests\n", failures, summary.requests))
    os.exit(1)
  end
  print(string.format("row\t%.0f\t%d\t%d\t%d", summary.requests * 1e6 / summary.duration,
    latency:percentile(50), latency:percentile(99), latency:percentile(99.9)))
end
