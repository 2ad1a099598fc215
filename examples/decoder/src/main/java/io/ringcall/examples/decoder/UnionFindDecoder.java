package io.ringcall.examples.decoder;

import java.util.ArrayList;
import java.util.List;

/**
 * Delfosse and Nickerson's union-find decoder. A node is a check in one round, and is a defect if
 * its measurement differs from the round before. An edge is a fault: a flipped qubit joins two
 * checks in space, and a wrong measurement joins two rounds in time. Clusters grow round the
 * defects until each can be explained from within, and peeling its spanning tree says how.
 *
 * <p>Immutable, so that all callers share one.
 */
final class UnionFindDecoder implements Decoder {
  private static final int HALVES = 2;

  private record Edge(int from, int to, boolean flipsObservable) {}

  private final int checks;

  /** The last node, for both edges of the code. It absorbs any number of defects. */
  private final int boundary;

  private final List<Edge> edges = new ArrayList<>();

  UnionFindDecoder(SurfaceCode code) {
    checks = code.checks();
    boundary = checks * code.rounds();
    for (int round = 0; round < code.rounds(); round++) {
      for (int qubit = 0; qubit < code.qubits(); qubit++) {
        int left = node(round, code.checkBeside(qubit, 0));
        int right = node(round, code.checkBeside(qubit, 1));
        edges.add(new Edge(left, right, code.isInObservable(qubit)));
      }
      for (int check = 0; round > 0 && check < checks; check++) {
        edges.add(new Edge(node(round - 1, check), node(round, check), false));
      }
    }
  }

  @Override
  public int measurements() {
    return boundary;
  }

  @Override
  public int observables() {
    return 1;
  }

  @Override
  public boolean[] decode(boolean[] measurements) {
    boolean[] defects = new boolean[boundary + 1];
    for (int node = 0; node < boundary; node++) {
      defects[node] = measurements[node] ^ (node >= checks && measurements[node - checks]);
    }
    return new boolean[] {peel(grow(defects), defects)};
  }

  private int node(int round, int check) {
    return check == SurfaceCode.NO_CHECK ? boundary : round * checks + check;
  }

  /** Grows every odd cluster by half an edge at a time. Returns the edges that joined clusters. */
  private List<Edge> grow(boolean[] defects) {
    Clusters clusters = new Clusters(defects, boundary);
    List<Edge> forest = new ArrayList<>();
    int[] halvesGrown = new int[edges.size()];
    List<Edge> completed = new ArrayList<>();
    while (clusters.anyOdd()) {
      for (int i = 0; i < halvesGrown.length; i++) {
        Edge edge = edges.get(i);
        if (halvesGrown[i] < HALVES) {
          halvesGrown[i] += clusters.oddness(edge.from) + clusters.oddness(edge.to);
          if (halvesGrown[i] >= HALVES) {
            completed.add(edge);
          }
        }
      }
      for (Edge edge : completed) {
        if (clusters.union(edge.from, edge.to)) {
          forest.add(edge);
        }
      }
      completed.clear();
    }
    return forest;
  }

  /** Takes leaves off the forest. A defect at a leaf means that its edge was a fault. */
  private boolean peel(List<Edge> forest, boolean[] defects) {
    int[] degree = new int[defects.length];
    // The xor of a node's edges, which at a leaf is the one that is left.
    int[] incident = new int[defects.length];
    for (int i = 0; i < forest.size(); i++) {
      Edge edge = forest.get(i);
      degree[edge.from]++;
      degree[edge.to]++;
      incident[edge.from] ^= i;
      incident[edge.to] ^= i;
    }
    boolean flipped = false;
    for (int start = 0; start < boundary; start++) {
      for (int leaf = start; leaf != boundary && degree[leaf] == 1; ) {
        Edge edge = forest.get(incident[leaf]);
        int stem = edge.from == leaf ? edge.to : edge.from;
        flipped ^= defects[leaf] && edge.flipsObservable;
        defects[stem] ^= defects[leaf];
        incident[stem] ^= incident[leaf];
        degree[stem]--;
        degree[leaf] = 0;
        leaf = stem;
      }
    }
    return flipped;
  }
}
