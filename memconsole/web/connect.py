"""Connecting an agent."""

from django.urls import URLPattern

urls: list[URLPattern] = []
