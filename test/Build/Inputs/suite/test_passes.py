# RUN: true
