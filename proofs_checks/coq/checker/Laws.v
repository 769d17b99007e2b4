(* What the rules and the axioms need to know about the functions. *)

From Coq Require Import Lra Lia.
From Flocq Require Import Raux.
From Bounds Require Import Functions.

Lemma floor_integer (n : Z) : floor n = n.
Proof. unfold floor. now rewrite Zfloor_IZR. Qed.

Lemma power_of_positive x a : 0 < x -> x ** a = exp (a * ln x).
Proof. intro. unfold power. now destruct Rlt_dec. Qed.

Lemma power_to_integer x (n : Z) : x ** n = powerRZ x n.
Proof.
  unfold power. rewrite floor_integer, Zfloor_IZR.
  destruct Rlt_dec; [now rewrite powerRZ_Rpower | now destruct Req_EM_T].
Qed.

Lemma power_to_natural x n : x ** Z.of_nat n = x ^ n.
Proof. now rewrite power_to_integer, pow_powerRZ. Qed.

Lemma power_to_minus_one x : x ** (-1) = / x.
Proof. rewrite power_to_integer. simpl. now rewrite Rmult_1_r. Qed.

Lemma zero_to_nonzero a : a <> 0 -> 0 ** a = 0.
Proof.
  intro. unfold power, floor. destruct Rlt_dec; [lra |]. destruct Req_EM_T; [| easy].
  destruct (Zfloor a); simpl; [lra | |]; rewrite pow_i by lia; auto using Rinv_0.
Qed.

Lemma power_to_half x : x ** (/ 2) = sqrt x.
Proof.
  unfold power, floor. destruct Rlt_dec; [now apply Rpower_sqrt |].
  rewrite (Zfloor_imp 0), sqrt_neg_0 by (simpl; lra). destruct Req_EM_T; lra.
Qed.

Lemma power_to_halves x (n : Z) : 0 <= x -> x ** (n / 2) = sqrt x ** n.
Proof.
  intros [positive | <-].
  - rewrite <- power_to_half, !(power_of_positive x), power_of_positive, ln_exp by auto using exp_pos. f_equal; lra.
  - rewrite sqrt_0. destruct (Req_dec n 0) as [-> | ?]; [f_equal | rewrite !zero_to_nonzero]; lra.
Qed.

(* Binomials, one factor at a time. *)

Lemma pascal_zero n : pascal n 0 = 1%nat.
Proof. now destruct n. Qed.

Lemma pascal_next n : forall k, INR (pascal n (S k)) * (INR k + 1) = INR (pascal n k) * (INR n - INR k).
Proof.
  induction n as [| n IH]; intros [| k]; try (simpl; lra).
  - specialize (IH O). cbn [pascal]. rewrite pascal_zero, plus_INR, (S_INR n) in *. simpl in *. lra.
  - pose proof (IH k). specialize (IH (S k)). cbn [pascal]. rewrite !plus_INR, !S_INR in *. lra.
Qed.

Lemma pascal_beyond n : forall k, (n < k)%nat -> pascal n k = O.
Proof. induction n as [| n IH]; intros [| k] ?; simpl; rewrite ?IH; lia. Qed.

Lemma pascal_inside k : forall m, INR (pascal (k + m) k) * INR (fact k) * INR (fact m) = INR (fact (k + m)).
Proof.
  induction k as [| k IH]; intro m; [rewrite pascal_zero; simpl; lra |].
  replace (S k + m)%nat with (k + S m)%nat by lia. rewrite <- IH, !fact_simpl, !mult_INR, !S_INR.
  transitivity (INR (pascal (k + S m) (S k)) * (INR k + 1) * INR (fact k) * INR (fact m)); [ring |].
  rewrite pascal_next, plus_INR, S_INR. ring.
Qed.

(* Sums. *)

Lemma sum_induction (P : R -> R -> Prop) f g low high :
  P 0 0 -> (forall (i : Z) x y, low <= i <= high -> P x y -> P (f i + x) (g i + y)) ->
    P (sum f low high) (sum g low high).
Proof.
  intros empty step. unfold sum.
  assert (inside : forall i, (Zceil low <= i < Zceil low + Z.of_nat (Z.to_nat (Zfloor high - Zceil low + 1)))%Z ->
                             low <= i <= high).
  { intros i ?. pose proof (Zceil_ub low). pose proof (Zfloor_lb high).
    assert (Zceil low <= i /\ i <= Zfloor high) by (split; apply IZR_le; lia). lra. }
  revert inside. generalize (Z.to_nat (Zfloor high - Zceil low + 1)) as n. intro n. generalize (Zceil low).
  induction n as [| n IH]; intros first inside; simpl; [easy |].
  apply step; [| apply IH; intros]; apply inside; lia.
Qed.

Lemma sum_equal f g low high : (forall i : Z, low <= i <= high -> f i = g i) -> sum f low high = sum g low high.
Proof. intro each. apply sum_induction; [easy |]. intros. f_equal; auto. Qed.

Lemma sum_scaled c f low high : sum (fun i => c * f i) low high = c * sum f low high.
Proof. apply (sum_induction (fun x y => x = c * y)); intros; subst; ring. Qed.

Lemma sum_added f g low high : sum (fun i => f i + g i) low high = sum f low high + sum g low high.
Proof.
  unfold sum. generalize (Z.to_nat (Zfloor high - Zceil low + 1)) as n. intro n. generalize (Zceil low).
  induction n as [| n IH]; intro; simpl; rewrite ?IH; ring.
Qed.

Lemma sum_backwards f low high : high < low -> sum f low high = 0.
Proof. intro. apply (sum_induction (fun x _ => x = 0) f f); intros; lra. Qed.

Lemma sum_peel_first f (low : Z) high : low <= high -> sum f low high = sum f (low + 1) high + f low.
Proof.
  intros order%Zfloor_lub. unfold sum. rewrite <- plus_IZR, !Zceil_IZR.
  replace (Z.to_nat (Zfloor high - low + 1)) with (S (Z.to_nat (Zfloor high - (low + 1) + 1))) by lia. simpl. ring.
Qed.

Lemma sum_from_last f n : forall first, sum_from f first (S n) = sum_from f first n + f (first + Z.of_nat n)%Z.
Proof.
  induction n as [| n IH]; intro; [simpl; rewrite Z.add_0_r; ring |].
  change (sum_from f first (S (S n))) with (f first + sum_from f (first + 1) (S n)).
  rewrite IH. cbn [sum_from]. rewrite Rplus_assoc. do 3 f_equal. lia.
Qed.

Lemma sum_peel_last f low (high : Z) : low <= high -> sum f low high = sum f low (high - 1) + f high.
Proof.
  intros order%Zceil_glb. unfold sum. rewrite <- minus_IZR, !Zfloor_IZR.
  replace (Z.to_nat (high - Zceil low + 1)) with (S (Z.to_nat (high - 1 - Zceil low + 1))) by lia.
  rewrite sum_from_last. do 2 f_equal. lia.
Qed.
