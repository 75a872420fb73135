canisters:
  - name: kernel
    build:
      steps:
        - type: script
          commands:
            - ./x canisters
            # It carries candid/kernel.did as its candid:service metadata.
            - cp dist/canisters/kernel.wasm.gz "$ICP_WASM_OUTPUT_PATH"
  - name: mcp
    build:
      steps:
        - type: script
          commands:
            - ./x canisters
            # It carries candid/mcp.did as its candid:service metadata.
            - cp dist/canisters/mcp.wasm.gz "$ICP_WASM_OUTPUT_PATH"

networks:
  # `neutron dev --empty`
  - name: local
    mode: connected
    url: http://127.0.0.1:8000
    root-key: fetch
