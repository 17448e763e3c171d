"""Conversations that began somewhere else."""
