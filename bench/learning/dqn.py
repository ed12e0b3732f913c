"""Trains stable-baselines3's DQN on CartPole-v1 with its zoo's tuned settings, and prints its score and seconds as JSON."""

import json
import os
import sys
import time

import torch
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

if "THREADS" in os.environ:
    torch.set_num_threads(int(os.environ["THREADS"]))
model = DQN("MlpPolicy", "CartPole-v1", learning_rate=2.3e-3, batch_size=64, buffer_size=100_000, learning_starts=1000,
            gamma=0.99, target_update_interval=10, train_freq=256, gradient_steps=128, exploration_fraction=0.16,
            exploration_final_eps=0.04, policy_kwargs={"net_arch": [256, 256]}, seed=int(sys.argv[1]), device="cpu")
wall, processor = time.perf_counter(), time.process_time()
model.learn(50_000)
seconds = [round(time.perf_counter() - wall, 1), round(time.process_time() - processor, 1)]
score, _ = evaluate_policy(model, make_vec_env("CartPole-v1", seed=1_000_000), n_eval_episodes=20)
print(json.dumps([score, *seconds]))
