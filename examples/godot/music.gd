# Plays the layers of `vbgm score --formats layers`, and crossfades between them.
# It needs Godot 4.3 or later.
extends Node

const LAYERS: Array[String] = ["calm", "medium", "intense"]

## The take's files, up to ".layer-calm.wav".
@export var take := "res://music"
## Set this at any moment.
@export_enum("calm", "medium", "intense") var layer := "calm"
@export var fade_seconds := 2.0

# One player plays all the layers, because separate players can start at different moments.
var _layers := AudioStreamSynchronized.new()
var _gains: Array[float] = []
var _stinger: AudioStreamPlayer


func _ready() -> void:
	_layers.stream_count = LAYERS.size()
	for index in LAYERS.size():
		_layers.set_sync_stream(index, _load_loop("%s.layer-%s.wav" % [take, LAYERS[index]]))
		_gains.append(float(LAYERS[index] == layer))
	_stinger = _add_player(load(take + ".stinger.wav"))
	_process(0.0)
	_add_player(_layers).play()


func _process(delta: float) -> void:
	for index in LAYERS.size():
		var wanted := float(LAYERS[index] == layer)
		_gains[index] = move_toward(_gains[index], wanted, delta / maxf(fade_seconds, 0.001))
		_layers.set_sync_stream_volume(index, linear_to_db(_gains[index]))


func sting() -> void:
	_stinger.play()


# A WAV names its loop's last sample, and Godot stops just before that one, so each turn would be a
# sample short.
func _load_loop(path: String) -> AudioStreamWAV:
	var stream: AudioStreamWAV = load(path).duplicate()
	stream.loop_end = mini(stream.loop_end + 1, roundi(stream.get_length() * stream.mix_rate))
	return stream


func _add_player(stream: AudioStream) -> AudioStreamPlayer:
	var player := AudioStreamPlayer.new()
	player.stream = stream
	add_child(player)
	return player
