(* Each rule takes valid theorems to a valid theorem. *)

From Bounds Require Export Rules.

Ltac itemised :=
  repeat match goal with H : Forall _ (_ :: _) |- _ => apply Forall_cons_iff in H as [? H] end;
  repeat match goal with H : conclusion ?th = _, G : true_at _ (conclusion ?th) |- _ => rewrite H in G end.

(* Open a rule that ends in `from`, and come to the point at which its conclusion has to be shown. *)
Ltac opened :=
  unfold states in *; cbv zeta in *; equated;
  match goal with H : from _ _ _ = Some _ |- _ => apply (from_valid H); clear H end; [now auto |];
  intros p integers facts assumed; cbn [map] in facts; itemised; unfold at_least, above, equal in *;
  cbn [holds signed] in *; rewrite ?eval_minus in *.

Lemma assume_valid f th : assume f = Some th -> valid th.
Proof. intros [= <-] p _. apply Forall_inv. Qed.

Lemma both_valid premises th : both premises = Some th -> Forall valid premises -> valid th.
Proof. unfold both. intros. opened. induction facts; simpl; auto. Qed.

Lemma weaken_valid a f th : weaken a f = Some th -> valid a -> valid th.
Proof. unfold weaken. intros. opened. eapply follows_holds; eassumption. Qed.

Lemma no_absurdity p : ~ true_at p absurdity.
Proof. apply Rlt_irrefl. Qed.

Lemma absurd_valid a f th : absurd a f = Some th -> valid a -> valid th.
Proof. unfold absurd. intros. opened. now destruct (no_absurdity p). Qed.

Lemma deny_valid a f th : deny a f = Some th -> valid a -> valid th.
Proof.
  unfold deny. intros H sound. opened. intro. apply (no_absurdity p). rewrite <- Heqb.
  apply sound; eauto using without_holds.
Qed.

Lemma branching_holds p goal : integral p -> forall branches, Forall valid branches -> forall split assumed,
  branching split branches goal = Some assumed -> Forall (true_at p) assumed -> true_at p split -> true_at p goal.
Proof.
  induction 2 as [| th rest sound _ IH]; intros [] assumed H' all; simpl in H'; try discriminate; [easy |].
  unfold option_map, states in H'. equated. apply union_holds in all as [? ?].
  match goal with H : true_at _ (Or _ _) |- _ => destruct H end; [apply sound |]; eauto using without_holds.
Qed.

Lemma cases_valid split first others th :
  cases split first others = Some th -> valid split -> Forall valid (first :: others) -> valid th.
Proof.
  unfold cases. intros H ? branches. pose proof (fun p i => branching_holds p (conclusion first) i _ branches).
  clear branches. opened. eauto.
Qed.

Lemma every_valid each v low high th : every each v low high = Some th -> valid each -> valid th.
Proof.
  unfold every. intros. opened. intros i ?. rewrite (holds_in _ (binding_simulates p v i)).
  eapply general_at_integer; eauto.
Qed.

Lemma pick_valid each over under k th :
  pick each over under k = Some th -> valid each -> valid over -> valid under -> valid th.
Proof.
  unfold pick. intros. opened. destruct (integer_value (t := k) integers) as [n value]; [easy |].
  rewrite (holds_in _ (indexing_simulates value)). match goal with each : forall i : Z, _ |- _ => apply each end. lra.
Qed.

Lemma congruence_valid premises a b th : congruence premises a b = Some th -> Forall valid premises -> valid th.
Proof.
  unfold congruence. cbv zeta. intros H ?. destruct (match a with Un _ _ => _ | _ => _ end) eqn:agreed; [| easy].
  apply (from_valid H); [easy |]. clear H. intros p _ facts _. unfold equal at 1. cbn [holds signed].
  rewrite eval_minus.
  assert (agree : forall s t, among (equal s t) (map conclusion premises) = true -> eval p [] s = eval p [] t).
  { intros s t member. pose proof (among_holds member facts) as zero. simpl in zero. rewrite eval_minus in zero. lra. }
  apply Rminus_diag_eq. equated; cbn [eval]; f_equal; auto using internal_unary_dec_bl, internal_binary_dec_bl;
    repeat match goal with H : (if _ then _ else _) = true |- _ => revert H; intro; equated end; auto.
Qed.

Lemma multiplied_by_holds p facts : Forall (true_at p) facts ->
  forall s t r u, multiplied_by s t facts = Some (r, u) -> s <> Zero -> signed s (eval p [] t) ->
    signed r (eval p [] u).
Proof.
  induction 1 as [| fact rest sound _ IH]; simpl; intros s t r u H ? ?; succeeded; [easy | ..];
    apply (IH _ _ _ _ H); try easy; destruct s; simpl in *; easy || nra.
Qed.

Lemma product_valid premises th : product premises = Some th -> Forall valid premises -> valid th.
Proof.
  unfold product. intros H ?. destruct multiplied_by as [[s t] |] eqn:multiplied; [| easy].
  apply (from_valid H); [easy |]. intros p _ facts _.
  assert (signed s (eval p [] t)) by (apply (multiplied_by_holds p _ facts _ _ _ _ multiplied); [easy | apply Rlt_0_1]).
  now destruct premises.
Qed.

Lemma signed_sum r s x y : signed r x -> signed s y -> signed (sign_of_sum r s) (x + y).
Proof. destruct r, s; simpl; lra. Qed.

Lemma weighted_holds p weights : forall facts s total scale, weighted weights facts = Some (s, total, scale) ->
  Forall (true_at p) facts -> signed s (eval p [] total) /\ 0 < eval p [] scale.
Proof.
  induction weights as [| w weights IH]; intros facts s total scale H all; simpl in H.
  - succeeded. split; [easy |]. apply (multiplied_by_holds p _ all _ _ _ _ Heqo); [easy | apply Rlt_0_1].
  - destruct facts as [| [r t | | | | | | | |] facts]; try discriminate. itemised.
    destruct (weighted weights facts) as [[[? ?] ?] |] eqn:rest; [destruct (IH _ _ _ _ rest all) |]; succeeded;
      (split; [| easy]); cbn [eval of_binary]; (apply signed_sum; [| easy]); cbn [holds signed eval] in *; try nra;
      rewrite numeral_value;
      match goal with |- context [Q2R ?q] => pose proof (Qlt_Rlt 0 q eq_refl) end; rewrite RMicromega.Q2R_0 in *; nra.
Qed.

Lemma combine_valid premises s goal weights th :
  combine premises s goal weights = Some th -> Forall valid premises -> valid th.
Proof.
  unfold combine. intros H ?. destruct weighted as [[[r total] scale] |] eqn:sum; [| easy].
  destruct constant_sign as [c |] eqn:rest; [| easy].
  destruct (sign_beq s Nonnegative ||| sign_beq s (sign_of_sum r c)) eqn:enough; [| easy].
  apply (from_valid H); [easy |]. intros p _ facts _. destruct (weighted_holds p _ _ _ _ _ sum facts).
  apply (constant_sign_holds p) in rest. cbn [eval of_binary] in rest. rewrite eval_negative in rest.
  destruct s, r, c; try discriminate; simpl in *; nra.
Qed.

Lemma integral_assigned p values : integral p -> well_sorted values = true -> integral (assigned p values).
Proof.
  intro. induction values as [| [v t] rest IH]; simpl; [easy |]. intros [? ?]%andb_prop w. unfold moved.
  destruct (Pos.eqb_spec (xI w) v) as [<- |]; [now apply integer_value | now apply IH].
Qed.

Lemma instance_valid a given values th : instance a given values = Some th -> valid a -> Forall valid given -> valid th.
Proof.
  unfold instance. intros H sound ?. opened. apply holds_at, sound; [now apply integral_assigned |].
  generalize (proj1 (Forall_map _ _ _) (without_holds assumed facts)). apply Forall_impl. intro. apply holds_at.
Qed.

Lemma all_general_holds p v low high x premises : Forall valid premises -> forall rest,
  all_general premises v low high = Some rest -> integral (moved p v x) -> Forall (true_at p) rest ->
  eval p [] low <= x <= eval p [] high -> Forall (true_at (moved p v x)) (map conclusion premises).
Proof.
  induction 1; simpl; intros rest ? ? all ?; [easy |]. succeeded. apply union_holds in all as [? ?].
  constructor; [eapply general_holds |]; eauto.
Qed.

Lemma monotone_valid order rising positives v f low high th : monotone order rising positives v f low high = Some th ->
  valid order -> valid rising -> Forall valid positives -> valid th.
Proof.
  unfold monotone. intros H ? ? ?. destruct v as [| v |]; try discriminate.
  destruct (conclusion order) as [r width | | | | | | | |] eqn:ordered; try discriminate.
  destruct (conclusion rising) as [s rate | | | | | | | |] eqn:rises; try (now destruct r).
  assert (r <> Zero /\ s <> Zero) as [? ?] by (destruct r, s; easy).
  destruct general as [a |] eqn:inside; [| now destruct r, s].
  destruct all_general as [b |] eqn:around; [| now destruct r, s].
  destruct constant_sign as [[] |] eqn:derivative; try (now destruct r, s).
  destruct (same _ _ &&& free_of _ low &&& free_of _ high &&& smooth _ _ _) eqn:conditions; [| now destruct r, s].
  assert (result : from [order] (union a b) (Sign match r with Positive => s | _ => r end
    (minus (term_at [(xO v, high)] f) (term_at [(xO v, low)] f))) = Some th) by now destruct r, s.
  clear H. opened. apply union_holds in assumed as [? ?]. rewrite !eval_at. cbn [assigned].
  assert (forall x, integral (moved p (xO v) x)) by exact (fun _ => integers).
  destruct (Rlt_dec (eval p [] low) (eval p [] high)) as [less |].
  2: { assert (eval p [] high = eval p [] low) as same by (destruct r; simpl in *; lra). rewrite same in *. destruct r;
    simpl in *; easy || lra. }
  destruct (mean_value (xO v) p _ f _ _ conditions less) as (x & ? & ->); [intros; eapply all_general_holds; eauto |].
  assert (sign : true_at (moved p (xO v) x) (conclusion rising)).
  { eapply general_holds; eauto; [lra |].
    repeat apply Forall_cons; try apply Forall_nil; cbn [above holds signed]; rewrite eval_minus; cbn [eval];
      rewrite moved_here, eval_free by easy; lra. }
  apply (constant_sign_holds (moved p (xO v) x)) in derivative. rewrite rises in sign.
  cbn [holds signed eval of_binary] in derivative, sign. rewrite eval_negative in derivative.
  destruct r, s; try easy; cbn [signed] in *; nra.
Qed.

Lemma induction_valid order base step v f low high th :
  induction order base step v f low high = Some th -> valid order -> valid base -> valid step -> valid th.
Proof.
  unfold induction. intros. opened. rewrite holds_at in *. cbn [assigned] in *.
  destruct (integer_value (t := low) integers) as [m first], (integer_value (t := high) integers) as [n last]; try easy.
  rewrite first, last in *. assert (order' : (m <= n)%Z) by (apply le_IZR; lra).
  enough (all : forall k, (m <= k)%Z -> (k <= n)%Z -> true_at (moved p v k) f) by now apply all; lia.
  apply (Z.le_ind (fun k => (k <= n)%Z -> true_at (moved p v k) f)); [now intros ? ? -> | easy |].
  intros k ? IH ?. assert (m <= k /\ k <= (n - 1)%Z) as [? below] by (split; apply IZR_le; lia).
  rewrite minus_IZR in below.
  assert (next : true_at (moved p v k) (conclusion step)).
  { eapply general_at_integer; eauto; [rewrite eval_minus, first, last; easy | repeat apply Forall_cons; try apply
    Forall_nil; apply IH; lia]. }
  match goal with H : conclusion step = _ |- _ => rewrite H, holds_at in next end.
  simpl in next. rewrite moved_twice, moved_here in next. now rewrite succ_IZR.
Qed.

Lemma sum_empty_valid order body low high th : sum_empty order body low high = Some th -> valid order -> valid th.
Proof. unfold sum_empty. intros. opened. apply sum_backwards. fold eval. lra. Qed.

Lemma peel_valid last order body low high th : peel last order body low high = Some th -> valid order -> valid th.
Proof.
  unfold peel. destruct last; intros; opened;
    match goal with H : is_integer _ = true |- _ => destruct (integer_value integers H) as [n value] end;
    cbn [eval of_binary]; rewrite ?eval_minus, (eval_in _ (indexing_simulates value)), value; apply Rminus_diag_eq;
    [apply sum_peel_last | apply sum_peel_first]; lra.
Qed.

Lemma eval_totals p v low high t : forall total, totals v low high t = Some total ->
  eval p [] total = sum (fun i => eval (moved p v i) [] t) (eval p [] low) (eval p [] high).
Proof.
  induction t; simpl; unfold option_map; intros; try discriminate; succeeded; simpl; auto.
  - now rewrite sum_added, (IHt1 _ eq_refl), (IHt2 _ eq_refl).
  - rewrite <- sum_scaled. apply sum_equal. intros i _.
    now rewrite (eval_in _ (binding_simulates p v i)), (eval_free (t := t1)).
Qed.

Lemma sum_termwise_valid each v low high th : sum_termwise each v low high = Some th -> valid each -> valid th.
Proof.
  unfold sum_termwise. intros. equated; opened; erewrite eval_totals by eassumption;
    [apply (sum_induction (fun x _ => 0 <= x) _ (fun _ => 0)) | apply (sum_induction (fun x _ => x = 0) _ (fun _ =>
      0))];
    try lra; intros i x _ ? ?;
    assert (term : true_at (moved p v i) (conclusion each)) by (eapply general_at_integer; eauto);
    rewrite Heqf in term; simpl in term; lra.
Qed.

Lemma enclose_valid s t bits sides th : enclose s t bits sides = Some th -> valid th.
Proof.
  unfold enclose. cbv zeta. intro H. destruct find as [[precision exact_bits] |] eqn:enclosed; [| easy].
  injection H as <-. intros p _ assumed.
  apply find_some in enclosed as [_ enclosed]. refine (encloses_sign _ _ p _ _ _ _ enclosed).
  apply Forall_flat_map in assumed. revert assumed. apply Forall_impl. intros [[u a] b] limits. itemised.
  cbn [at_least holds signed] in *. rewrite eval_minus in *. cbn [eval] in *. rewrite numeral_value in *. lra.
Qed.
