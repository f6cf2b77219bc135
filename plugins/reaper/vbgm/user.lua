-- Telling the user things. Every step runs through `defer`, which turns an error into a message.

local user = {}

function user.alert(message)
  reaper.ShowMessageBox(message, "vbgm", 0)
end

function user.log(text)
  reaper.ShowConsoleMsg(text .. "\n")
end

-- Shown on the line under the track panels.
function user.status(text)
  reaper.Help_Set(text, false)
end

-- Stop the action, with a message that says what to do.
function user.stop(message, ...)
  error({ message = message:format(...) })
end

function user.defer(step)
  reaper.defer(function()
    local ok, problem = pcall(step)
    if not ok then
      user.status("")
      user.alert(
        type(problem) == "table" and problem.message
          or "The script failed. Please report this:\n\n" .. tostring(problem)
      )
    end
  end)
end

return user
