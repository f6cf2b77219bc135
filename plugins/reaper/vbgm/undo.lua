-- Changing a project in one undo step, or not at all.

local undo = {}

local EVERYTHING = -1
local BUILD_MISSING_PEAKS = 40047

-- Returns what `change` does. If that fails, the project goes back to what it was.
function undo.step(project, name, change)
  local failed_name = name .. " (failed)"
  reaper.Undo_BeginBlock2(project)
  reaper.PreventUIRefresh(1)
  local ok, result = pcall(change)
  reaper.PreventUIRefresh(-1)
  reaper.Undo_EndBlock2(project, ok and name or failed_name, EVERYTHING)
  if not ok then
    -- A block that changed nothing leaves no undo point, and the one before it is the user's.
    if reaper.Undo_CanUndo2(project) == failed_name then
      reaper.Undo_DoUndo2(project)
    end
    error(result, 0)
  end
  reaper.TrackList_AdjustWindows(false)
  reaper.UpdateArrange()
  reaper.Main_OnCommand(BUILD_MISSING_PEAKS, 0)
  return result
end

return undo
