(* One lemma for each scalar line of axioms.bounds. Axioms.v, which is generated from that file, applies them. *)

From Coq Require Import Lra Lia.
From Flocq Require Import Raux.
From Bounds Require Import Functions Laws.

Lemma trichotomy a : a > 0 \/ a = 0 \/ a < 0. Proof. lra. Qed.
Lemma square a : a ^ 2 >= 0. Proof. apply Rle_ge, pow2_ge_0. Qed.
Lemma integer_gap (n : Z) : n > 0 -> n >= 1. Proof. intros ?%lt_IZR. apply IZR_ge. lia. Qed.

Definition exp_positive := exp_pos.
Definition exp_zero := exp_0.
Lemma exp_sum a x y z : z = a * x + y -> exp z = exp x ** a * exp y.
Proof. intros ->. now rewrite power_of_positive, ln_exp, exp_plus by apply exp_pos. Qed.
Definition log_exp := ln_exp.
Definition exp_log := exp_ln.
Lemma log_product a x y z : x > 0 -> y > 0 -> z = x ** a * y -> ln z = a * ln x + ln y.
Proof. intros ? ? ->. now rewrite power_of_positive, ln_mult, ln_exp by auto using exp_pos. Qed.

Definition power_by_exp := power_of_positive.
Lemma power_of_zero a : a > 0 -> 0 ** a = 0. Proof. intro. apply zero_to_nonzero. lra. Qed.
Lemma power_of_negative x (n : Z) : x ** n = (-1) ** n * (- x) ** n.
Proof. rewrite !power_to_integer, <- powerRZ_mult. f_equal. ring. Qed.
Lemma power_positive x a : x > 0 -> x ** a > 0. Proof. intro. rewrite power_of_positive by easy. apply exp_pos. Qed.
Lemma power_nonnegative x a : x >= 0 -> a > 0 -> x ** a >= 0.
Proof. intros [? | ->] ?; [left; now apply power_positive | right; now apply power_of_zero]. Qed.

Lemma power_sum a b c x : c = a + b -> x > 0 \/ x >= 0 /\ a > 0 /\ b > 0 -> x ** a * x ** b = x ** c.
Proof.
  intros -> ?. assert (x > 0 \/ x = 0 /\ a > 0 /\ b > 0) as [? | [-> ?]] by lra.
  - rewrite !power_of_positive, <- exp_plus by easy. f_equal. ring.
  - rewrite !power_of_zero; lra.
Qed.

Lemma power_product a b c x y z :
  x >= 0 -> y >= 0 -> x > 0 \/ x >= 0 /\ b >= 0 \/ x < 0 /\ whole b -> z = x ** b * y -> c = a * b -> a > 0 \/ z > 0 ->
  z ** a = x ** c * y ** a.
Proof.
  intros x_sign y_sign defined -> -> z_sign. destruct (Req_dec b 0) as [-> | ?].
  { rewrite Rmult_0_r, (power_to_integer x 0). simpl. now rewrite !Rmult_1_l. }
  destruct x_sign as [? | ->]; [destruct y_sign as [? | ->] |].
  - rewrite (power_of_positive (_ * y)) by (apply Rmult_lt_0_compat; [now apply power_positive | easy]).
    rewrite !power_of_positive, ln_mult, ln_exp, <- exp_plus by auto using exp_pos. f_equal. ring.
  - rewrite Rmult_0_r in *. rewrite power_of_zero; lra.
  - rewrite (zero_to_nonzero b), Rmult_0_l in * by easy.
    rewrite !zero_to_nonzero; try apply Rmult_integral_contrapositive; lra.
Qed.

Lemma power_of_integer (k n : Z) : n >= 0 -> floor (k ** n) = k ** n.
Proof.
  intros ?%Rge_le%le_IZR. rewrite <- (Z2Nat.id n), power_to_natural, pow_IZR by easy. apply floor_integer.
Qed.

Lemma alternating (n : Z) : (-1) ** n = 1 - 2 * (n - 2 * floor (n / 2)).
Proof.
  unfold floor. rewrite power_to_integer, Zfloor_div, <- mult_IZR, <- minus_IZR, <- Z.mod_eq by easy.
  rewrite (Z.div_mod n 2) at 1 by easy. rewrite <- Z.add_diag, !powerRZ_add, <- powerRZ_mult by lra.
  replace (-1 * -1) with 1 by lra. rewrite powerRZ_R1.
  assert (n mod 2 = 0 \/ n mod 2 = 1)%Z as [-> | ->] by (pose proof (Z.mod_pos_bound n 2); lia); simpl; lra.
Qed.

Definition sin_zero := sin_0.
Definition cos_zero := cos_0.
Definition sin_quarter_turn := sin_PI2.
Definition cos_quarter_turn := cos_PI2.
Definition sin_bounds := SIN_bound.
Definition cos_bounds := COS_bound.
Lemma pythagoras a : sin a ^ 2 + cos a ^ 2 = 1. Proof. rewrite <- (sin2_cos2 a). unfold Rsqr. ring. Qed.
Definition sin_odd := sin_neg.
Definition cos_even := cos_neg.
Definition sin_sum := sin_plus.
Definition cos_sum := cos_plus.

Definition abs_same := Rabs_right.
Definition abs_opposite := Rabs_left1.
Lemma max_first a b : a >= b -> Rmax a b = a. Proof. intro. apply Rmax_left. lra. Qed.
Definition max_second := Rmax_right.
Definition min_first := Rmin_left.
Lemma min_second a b : a >= b -> Rmin a b = b. Proof. intro. apply Rmin_right. lra. Qed.
Lemma floor_bounds a : a - 1 < floor a <= a.
Proof. pose proof (Zfloor_lb a). pose proof (Zfloor_ub a). unfold floor. lra. Qed.
Lemma ceil_bounds a : a <= ceil a < a + 1.
Proof. pose proof (floor_bounds (- a)). unfold ceil, Zceil, floor in *. rewrite opp_IZR. lra. Qed.

Lemma factorial_zero : factorial 0 = 1. Proof. unfold factorial. now rewrite Zfloor_IZR. Qed.
Lemma factorial_step (n : Z) : n >= 0 -> factorial (n + 1) = (n + 1) * factorial n.
Proof.
  intros ?%Rge_le%le_IZR. unfold factorial. rewrite <- plus_IZR, !Zfloor_IZR.
  replace (Z.to_nat (n + 1)) with (S (Z.to_nat n)) by lia.
  rewrite fact_simpl, mult_INR, (INR_IZR_INZ (S _)). do 2 f_equal. lia.
Qed.
Lemma binomial_inside (k n : Z) : 0 <= k -> k <= n -> binomial n k * factorial k * factorial (n - k) = factorial n.
Proof.
  intros ?%le_IZR ?%le_IZR. unfold binomial, factorial. rewrite <- minus_IZR, !Zfloor_IZR.
  replace (Z.to_nat n) with (Z.to_nat k + Z.to_nat (n - k))%nat by lia. apply pascal_inside.
Qed.
Lemma binomial_beyond (k n : Z) : 0 <= n -> n < k -> binomial n k = 0.
Proof. intros ?%le_IZR ?%lt_IZR. unfold binomial. now rewrite !Zfloor_IZR, pascal_beyond by lia. Qed.
