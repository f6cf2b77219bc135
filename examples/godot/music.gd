# Plays what `vbgm score --formats layers` writes: an intro, the layers of a loop, and a way out.
# It needs Godot 4.3 or later. For the intro and the outro, import the WAV files as PCM.
extends Node

const LAYERS: Array[String] = ["calm", "medium", "intense"]
# Two channels of 16 bits.
const FRAME_BYTES := 4
# The outro waits for a bar line that is at least this far ahead, since sound is mixed in advance.
const NOTICE_SECONDS := 0.15
# The loop gives way to a win or a loss over this long.
const STOP_SECONDS := 0.1

## The take's files, up to ".layer-calm.wav".
@export var take := "res://music"
## Set this at any moment.
@export_enum("calm", "medium", "intense") var layer := "calm"
@export var fade_seconds := 2.0
@export var play_intro := true

# One player plays all the layers, because separate players can start at different moments.
var _layers := AudioStreamSynchronized.new()
var _gains: Array[float] = []
var _about: Dictionary
var _player: AudioStreamPlayer
var _pieces := {}
var _over := false
var _stopping := false


func _ready() -> void:
	_about = load(take + ".layers.json").data
	for piece: String in ["intro", "outro", "stinger", "win", "lose"]:
		_pieces[piece] = _add_player(load(take + _about[piece]))
	_layers.stream_count = LAYERS.size()
	for index in LAYERS.size():
		_layers.set_sync_stream(index, _load_loop(take + _about.layers[LAYERS[index]]))
		_gains.append(float(LAYERS[index] == layer))
	_process(0.0)
	_player = _add_player(_layers)
	_player.play()


func _process(delta: float) -> void:
	var step := delta / maxf(STOP_SECONDS if _stopping else fade_seconds, 0.001)
	for index in LAYERS.size():
		var wanted := float(LAYERS[index] == layer and not _stopping)
		_gains[index] = move_toward(_gains[index], wanted, step)
		_layers.set_sync_stream_volume(index, linear_to_db(_gains[index]))


## A chord over the music, at once.
func sting() -> void:
	_pieces.stinger.play()


## The music stops, and the win or the loss plays at once.
func win() -> void:
	_stop_for("win")


func lose() -> void:
	_stop_for("lose")


## The music goes on to the next bar line, and leaves by the outro.
func finish() -> void:
	var outro: AudioStreamWAV = _pieces.outro.stream
	if _over or not _is_pcm(outro):
		return
	_over = true
	var cut := _next_bar_frame() * FRAME_BYTES
	var fade := _bytes(_about.outro_fade_seconds)
	for index in LAYERS.size():
		# The outro is written into the stream that is playing, so it comes on the very sample.
		var stream: AudioStreamWAV = _layers.get_sync_stream(index)
		var turns := stream.data + stream.data.slice(stream.loop_begin * FRAME_BYTES)
		var ending := _blended(turns.slice(cut, cut + fade), outro.data, false)
		AudioServer.lock()
		stream.loop_mode = AudioStreamWAV.LOOP_DISABLED
		stream.data = turns.slice(0, cut) + ending
		AudioServer.unlock()


func _stop_for(piece: String) -> void:
	_over = true
	_stopping = true
	_pieces[piece].play()


func _next_bar_frame() -> int:
	var stream: AudioStreamWAV = _layers.get_sync_stream(0)
	var soonest := (_player.get_playback_position() + NOTICE_SECONDS) * stream.mix_rate
	for turn in [stream.loop_begin, stream.loop_end]:
		for seconds: float in _about.bar_seconds:
			var frame: int = turn + roundi((seconds - _about.bar_seconds[0]) * stream.mix_rate)
			if frame > soonest:
				return frame
	return stream.loop_end


# A WAV names its loop's last sample, and Godot stops just before that one, so each turn would be a
# sample short. The intro goes in front of the loop, in the same stream.
func _load_loop(path: String) -> AudioStreamWAV:
	var stream: AudioStreamWAV = load(path).duplicate()
	stream.loop_end = mini(stream.loop_end + 1, roundi(stream.get_length() * stream.mix_rate))
	if not _is_pcm(stream):
		return stream
	var loop := stream.data.slice(stream.loop_begin * FRAME_BYTES, stream.loop_end * FRAME_BYTES)
	var intro := PackedByteArray()
	if play_intro and _is_pcm(_pieces.intro.stream):
		# The intro ends as the calm layer does. Here it is made to end as this layer does.
		var join := _bytes(_about.intro_join_seconds)
		intro = _pieces.intro.stream.data
		intro = intro.slice(0, -join) + _blended(intro.slice(-join), loop.slice(-join), true)
	stream.data = intro + loop
	stream.loop_begin = intro.size() / FRAME_BYTES
	stream.loop_end = stream.data.size() / FRAME_BYTES
	return stream


# The first sound fades out over the start of the second, which may fade in as it does.
func _blended(first: PackedByteArray, second: PackedByteArray, fade_in: bool) -> PackedByteArray:
	var blend := second.duplicate()
	for at in range(0, first.size(), 2):
		var left := 1.0 - float(at) / first.size()
		var share := 1.0 - left if fade_in else 1.0
		var sum := left * first.decode_s16(at) + share * second.decode_s16(at)
		blend.encode_s16(at, clampi(roundi(sum), -32768, 32767))
	return blend


func _bytes(seconds: float) -> int:
	return roundi(seconds * _about.sample_rate) * FRAME_BYTES


func _is_pcm(stream: AudioStreamWAV) -> bool:
	if stream.format != AudioStreamWAV.FORMAT_16_BITS:
		push_warning("For the intro and the outro, set Compress > Mode to PCM in the Import dock.")
	return stream.format == AudioStreamWAV.FORMAT_16_BITS


func _add_player(stream: AudioStream) -> AudioStreamPlayer:
	var player := AudioStreamPlayer.new()
	player.stream = stream
	add_child(player)
	return player
