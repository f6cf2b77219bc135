-- Running the helper command, which speaks gRPC. vbgm.hosts describes its files.

local json = require("vbgm.json")
local settings = require("vbgm.settings")
local user = require("vbgm.user")

local helper = {}

local NO_WAIT = -1
-- As often as the helper reports.
local POLL_SECONDS = 0.2
-- A living helper reports every second, but a first start under a virus scanner can take a while.
local SILENCE_SECONDS = 60
local REINSTALL = 'Run "vbgm install reaper" in a terminal, then try again.'

local function read_file(path)
  local file = io.open(path, "rb")
  if not file then
    return nil
  end
  local text = file:read("a")
  file:close()
  return text
end

local function write_file(path, text)
  local file = io.open(path, "wb")
  if not (file and file:write(text) and file:close()) then
    user.stop("Cannot write %s. Check the folder's permissions and the free space.", path)
  end
end

-- ExecProcess documents no escape for a quotation mark.
local function argument(path)
  if path:find('"', 1, true) then
    user.stop("REAPER cannot start a program with %s. Rename it without quotation marks.", path)
  end
  return '"' .. path .. '"'
end

-- Removing the job also stops a helper that is still at work.
local function clear(folder)
  for _, name in ipairs({ "job.json", "status.json", "status.partial" }) do
    os.remove(folder .. "/" .. name)
  end
  os.remove(folder)
end

-- The helper's advice names options of the command line.
local ADVICE = {
  ["unlock first"] = 'run "Revise score" with the Selection set to unlock first',
  ["give that span music first, with --scene"] = "change that scene's region first",
  ["revise the whole cue for that"] = "set the Selection to ignore for that",
}

local function in_our_terms(message)
  return (message:gsub("; ([^;]*)$", function(advice)
    return "; " .. (ADVICE[advice] or advice)
  end))
end

local function watch(folder, on_progress, on_done)
  local latest, polled_at, silent_seconds = nil, reaper.time_precise(), 0
  local function poll()
    local elapsed = reaper.time_precise() - polled_at
    if elapsed < POLL_SECONDS then
      return user.defer(poll)
    end
    -- A long gap means that the computer slept, and the helper with it.
    polled_at, silent_seconds = polled_at + elapsed, silent_seconds + math.min(elapsed, 1)
    local text = read_file(folder .. "/status.json")
    if text and text ~= latest then
      latest, silent_seconds = text, 0
      local status = json.decode(text)
      if status.state == "done" then
        clear(folder)
        return on_done(status)
      elseif status.state ~= "running" then
        local message = status.message or "the job was cancelled"
        user.stop("Nothing was changed: %s", in_our_terms(message))
      end
      on_progress(status.stage, status.fraction)
    elseif silent_seconds > SILENCE_SECONDS then
      user.stop("Nothing was changed: vbgm does not answer. %s", REINSTALL)
    end
    user.defer(poll)
  end
  user.defer(poll)
end

-- Start a job and return. The user's own text travels in the job file, never in the command.
function helper.run(job, on_progress, on_done)
  if not reaper.file_exists(settings.python) then
    user.stop("vbgm's Python is no longer at %s. %s", settings.python, REINSTALL)
  end
  local folder = ("%s/Data/vbgm/job-%016x"):format(reaper.GetResourcePath(), math.random(0))
  local path = folder .. "/job.json"
  local command = ("%s -P -m vbgm host %s"):format(argument(settings.python), argument(path))
  reaper.atexit(function()
    clear(folder)
    user.status("")
  end)
  reaper.RecursiveCreateDirectory(folder, 0)
  job.server = settings.server
  write_file(path, json.encode(job))
  -- What this returns without waiting is not documented, so only silence tells of a failure.
  reaper.ExecProcess(command, NO_WAIT)
  watch(folder, on_progress, on_done)
end

return helper
