-- The project's markers and scene regions over a video, in seconds from its start.

local markers = {}

-- A marker that was snapped to an item's edge may still differ from it by rounding.
local EDGE_SECONDS = 1e-6

-- Rounded, so that markers which move with their video stay the same.
local function within(video, position)
  local seconds = math.floor((position - video.start_seconds) * 1e6 + 0.5) / 1e6
  local inside = math.max(0.0, math.min(seconds, video.seconds))
  return inside, math.abs(seconds - inside) <= EDGE_SECONDS
end

-- Other regions have uses of their own, such as rendering, and are not hit points.
function markers.over(project, video)
  local found = {}
  for index = 0, math.maxinteger do
    local exists, is_region, position, finish, name = reaper.EnumProjectMarkers2(project, index)
    if exists == 0 then
      return found
    end
    local seconds, inside = within(video, position)
    if is_region then
      local last = within(video, finish)
      if name:lower():find("^%s*scene%s*:") and last - seconds > EDGE_SECONDS then
        found[#found + 1] = { seconds = seconds, end_seconds = last, name = name }
      end
    elseif inside then
      found[#found + 1] = { seconds = seconds, name = name }
    end
  end
end

return markers
