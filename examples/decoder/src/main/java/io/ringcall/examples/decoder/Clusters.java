package io.ringcall.examples.decoder;

import java.util.Arrays;

/** Disjoint sets of nodes. One is odd if its defects are, and it has not reached the boundary. */
final class Clusters {
  private final int boundary;
  private final int[] parent;
  private final int[] size;

  /** Valid at roots. */
  private final boolean[] odd;

  private int oddCount;

  Clusters(boolean[] defects, int boundary) {
    this.boundary = boundary;
    this.odd = defects.clone();
    this.parent = new int[defects.length];
    this.size = new int[defects.length];
    Arrays.setAll(parent, node -> node);
    Arrays.fill(size, 1);
    for (int node = 0; node < defects.length; node++) {
      oddCount += oddness(node);
    }
  }

  boolean anyOdd() {
    return oddCount > 0;
  }

  /** 1 if the node's cluster is odd, and else 0. */
  int oddness(int node) {
    return odd[find(node)] ? 1 : 0;
  }

  /** Returns false if they were one cluster already. */
  boolean union(int a, int b) {
    int rootA = find(a);
    int rootB = find(b);
    if (rootA == rootB) {
      return false;
    }
    oddCount -= oddness(rootA) + oddness(rootB);
    int larger = size[rootA] >= size[rootB] ? rootA : rootB;
    int smaller = larger == rootA ? rootB : rootA;
    parent[smaller] = larger;
    size[larger] += size[smaller];
    odd[larger] = odd[larger] != odd[smaller] && find(boundary) != larger;
    oddCount += oddness(larger);
    return true;
  }

  private int find(int node) {
    while (parent[node] != node) {
      parent[node] = parent[parent[node]];
      node = parent[node];
    }
    return node;
  }
}
