"""GPT-2's weights as a GGUF file, since Ollama runs that architecture but cannot import it."""

import json

import gguf
from safetensors.numpy import load_file


def write_gguf(weights, target):
    config = json.loads((weights / "config.json").read_text())
    writer = gguf.GGUFWriter(target, "gpt2")
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(config["n_ctx"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])

    ids = json.loads((weights / "vocab.json").read_bytes())
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(sorted(ids, key=ids.get))
    gguf.SpecialVocab(weights, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config["n_layer"])
    for name, tensor in load_file(weights / "model.safetensors").items():
        # The causal mask is stored among the weights, and has no name in GGUF.
        if renamed := names.get_name(name, try_suffixes=(".weight", ".bias")):
            # Its linear layers are stored as convolutions, the other way round.
            writer.add_tensor(renamed, tensor.T.copy() if ".c_" in name else tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target
